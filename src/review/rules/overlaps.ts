import type { Draft } from "../../core/outcome.ts";
import { bySeriousness, PRIORITIES } from "../../core/priority.ts";

function byRank(a: Draft, b: Draft): number {
  const flags = Number(b.blocks) - Number(a.blocks) || Number(b.secret) - Number(a.secret);
  return PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) || flags || bySeriousness(a, b);
}

/** A lower rule keeps a finding of its own only for what none shown carries: a block, or a credential to rotate. */
function fold(group: Draft[]): Draft[] {
  const shown: Draft[] = [];
  const ranked = group.sort(byRank);
  for (const draft of ranked) {
    const adds = (flag: "blocks" | "secret"): boolean => draft[flag] && !shown.some((each) => each[flag]);
    if (shown.length === 0 || adds("blocks") || adds("secret")) shown.push(draft);
  }
  const others = new Set(ranked.flatMap(({ rule }) => rule ?? []));
  for (const { rule } of shown) others.delete(rule ?? "");
  return shown.map((draft, index) => (index === 0 ? { ...draft, otherRules: [...others] } : draft));
}

/** Where rules hit one line, shows the highest and names the others. Shadow rules neither hide nor are hidden. */
export function foldOverlaps(drafts: readonly Draft[]): Draft[] {
  const groups = new Map<string, Draft[]>();
  for (const draft of drafts) {
    const apart = draft.shadow || draft.line === null ? draft.rule : "";
    const key = `${draft.side} ${draft.line} ${apart} ${draft.path}`;
    if (!groups.get(key)?.push(draft)) groups.set(key, [draft]);
  }
  return [...groups.values()].flatMap(fold);
}
