import type { BlockContent, PhrasingContent } from "mdast";
import { placeOf, type Reported, replacementOf } from "./findings.ts";
import { type Inline, joined, strong } from "./nodes.ts";
import { codeBlock, codeSpan, phrase, prose, shortened } from "./sanitise.ts";
import type { Wording } from "./wording.ts";

const DOTS = { P0: "🔴", P1: "🟠", P2: "🔵", info: "⚪" } as const;
const PLACES_SHOWN = 10;
export const LONGEST_CODE = 6000;

/** `spelt` adds what the priority means, for a comment that is read alone. */
export function badge(finding: Pick<Reported, "priority" | "blocks">, words: Wording, spelt = false): Inline {
  const meaning = finding.blocks ? words.blocking : spelt && words.priorities[finding.priority];
  return [`${DOTS[finding.priority]} `, strong(joined([finding.priority, meaning], " "))];
}

export function placeNodes(finding: Reported, words: Wording): PhrasingContent[] {
  const place = placeOf(finding);
  if (place === null) return joined([words.wholeChange]);
  const remark = finding.line === null ? words.wholeFile : finding.side === "old" && words.removedCode;
  return joined([codeSpan(shortened(place, 300)), remark && `(${remark})`], " ");
}

/** The rule, the guideline's place, or "extra suggestion"; then what else the finding stands for. */
export function originNodes({ rule, guideline, otherRules, otherPlaces }: Reported, words: Wording): PhrasingContent[] {
  const named = (label: string, names: readonly string[]): Inline => {
    const shown = names.slice(0, PLACES_SHOWN).map((name) => codeSpan(shortened(name, 300)));
    const rest = names.length - shown.length;
    return names.length > 0 && [label, words.colon, joined([...shown, rest > 0 && words.more(rest)], ", ")];
  };
  const cited = guideline ? named(words.guideline, [`${guideline.path}:${guideline.line}`]) : words.extra;
  const places = otherPlaces.map(({ path, line }) => `${path}:${line}`);
  return joined([
    rule === null ? cited : named(words.rule, [rule]),
    named(words.alsoBreaks, otherRules),
    named(words.alsoAt, places),
  ]);
}

export function reasonBlocks({ detail, guideline }: Reported, length?: number): BlockContent[] {
  if (!guideline) return prose(detail, length);
  const sentence: BlockContent = { type: "paragraph", children: phrase(guideline.sentence, 600) };
  return [...prose(detail, length), { type: "blockquote", children: [sentence] }];
}

/** The fix as a diff, for where it cannot be applied with a click. */
export function fixBlocks(finding: Reported): BlockContent[] {
  const added = replacementOf(finding);
  if (added === null) return [];
  const lines = [...(finding.quote?.split("\n") ?? []).map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
  return [codeBlock(shortened(lines.join("\n"), LONGEST_CODE), "diff")];
}
