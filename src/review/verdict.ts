import type { Masker } from "../checks/secrets/masker.ts";
import type { Change } from "../core/change.ts";
import type { Draft, Outcome } from "../core/outcome.ts";
import { overlapped } from "../core/overlapped.ts";
import { atLeast, bySeriousness, type Priority } from "../core/priority.ts";
import type { Finding, Review, Withheld } from "../core/review.ts";
import { type Identity, identify } from "./identity.ts";

/** The next files are parsed on other threads while this one reads the symbols of the first. */
const FILES_AT_ONCE = 4;

/** What decides which findings block and which go inline. */
export interface Gate {
  readonly failOn: Priority | null;
  readonly dryRun: boolean;
  readonly maxInline: number;
}

type Judged = Pick<
  Review,
  "status" | "reason" | "verdict" | "violations" | "suggestions" | "shadow" | "withheld" | "suppressions" | "notices"
>;

async function identified<D extends Draft>(
  drafts: readonly D[],
  change: Change,
  masker: Masker,
): Promise<(D & Identity)[]> {
  const files = new Map(change.files.map((file) => [file.path, file]));
  const inFile = async ([path, some]: [string | null, D[]]): Promise<(D & Identity)[]> => {
    const file = files.get(path ?? "");
    const identities = await identify(some, file ? await masker.file(file) : null);
    return some.map((draft, index) => ({ ...draft, ...(identities[index] as Identity) }));
  };
  const byPath = Map.groupBy(drafts, (draft) => draft.path);
  return (await Array.fromAsync(overlapped(byPath, FILES_AT_ONCE, inFile))).flat();
}

/** The model's lesser findings, and what a guideline only prefers, are not worth a thread each. */
function meritsThread(draft: Draft): boolean {
  const mechanical = draft.source === "rule" || draft.source === "linter";
  return draft.line !== null && draft.placed && (mechanical || atLeast(draft.priority, "P1"));
}

/** So that one rule with many matches does not take every thread. */
function repeatsLast<D extends Draft>(drafts: readonly D[]): D[] {
  const firsts = [...Map.groupBy(drafts, (draft) => draft.rule ?? draft).values()].flatMap((same) => same.slice(0, 1));
  return [...new Set([...firsts, ...drafts])];
}

function findingOf({ id, blocks, shadow, placed, ...fields }: Draft & Identity, inline: boolean): Finding {
  return { id, ...fields, inline };
}

function byPlace(a: Draft, b: Draft): number {
  const [left, right] = [a.path ?? "", b.path ?? ""];
  return Number(left > right) - Number(left < right) || (a.line ?? 0) - (b.line ?? 0);
}

/** Ranks the findings and computes the verdict. No text from a model or from the change has a say in it. */
export async function judge(outcome: Outcome, change: Change, masker: Masker, gate: Gate): Promise<Judged> {
  const { failOn, dryRun, maxInline } = gate;
  const wouldBlock = (draft: Draft): boolean => draft.blocks || (failOn !== null && atLeast(draft.priority, failOn));
  const drafts = (await identified(outcome.drafts, change, masker)).sort(
    (a, b) => Number(wouldBlock(b)) - Number(wouldBlock(a)) || bySeriousness(a, b) || byPlace(a, b),
  );
  const live = drafts.filter((draft) => !draft.shadow);
  const inline = new Set(repeatsLast(live.filter(meritsThread)).slice(0, maxInline));
  const findings = (some: typeof drafts): Finding[] => some.map((draft) => findingOf(draft, inline.has(draft)));
  const blocks = (draft: Draft): boolean => !dryRun && wouldBlock(draft);
  const withheld = (await identified(outcome.withheld, change, masker)).map(
    (draft): Withheld => ({ ...findingOf(draft, false), reason: draft.reason }),
  );

  const partial = outcome.gaps.length > 0;
  const spared = dryRun ? live.filter(wouldBlock).length : 0;
  return {
    status: partial ? "partial" : change.files.length === 0 ? "skipped" : "complete",
    reason: partial ? outcome.gaps.join(" ") : change.files.length === 0 ? "Nothing to review." : null,
    verdict: live.some(blocks) ? "needs-changes" : partial ? "inconclusive" : "pass",
    violations: findings(live.filter(blocks)),
    suggestions: findings(live.filter((draft) => !blocks(draft))),
    shadow: findings(drafts.filter((draft) => draft.shadow)),
    withheld,
    suppressions: [...outcome.suppressions],
    notices: [...outcome.notices, ...(spared > 0 ? [`Dry run: ${spared} of these findings would block.`] : [])],
  };
}
