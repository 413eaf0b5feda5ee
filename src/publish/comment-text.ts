import type { BlockContent } from "mdast";
import type { LineRange } from "../core/change.ts";
import type { Capabilities } from "../core/forge.ts";
import { badge, fixBlocks, LONGEST_CODE, originNodes, reasonBlocks } from "../report/finding-blocks.ts";
import { type Reported, replacementOf } from "../report/findings.ts";
import { withMarker, withoutMarker } from "../report/marker.ts";
import { folded, joined, paragraph, smallPrint, strong } from "../report/nodes.ts";
import { codeBlock, markdownOf, phrase, prose, survives } from "../report/sanitise.ts";
import type { Wording } from "../report/wording.ts";
import type { FindingRecord } from "./record.ts";

export interface Voice {
  readonly words: Wording;
  readonly capabilities: Capabilities;
  readonly instance: string;
}

/** GitLab's limit on the lines above the commented one. */
const MOST_LINES_ABOVE = 100;

export function shortSha(commit: string): string {
  return commit.slice(0, 10);
}

/** A suggestion replaces exactly the anchored lines with exactly its text, so it is offered only when both are right. */
function oneClick(finding: Reported, anchor: LineRange | null, { suggestions }: Capabilities): BlockContent[] | null {
  const lines = replacementOf(finding);
  if (lines === null || anchor === null || suggestions === "none") return null;
  const [code, above] = [lines.join("\n"), anchor.endLine - anchor.line];
  const exact = anchor.line === finding.line && anchor.endLine === (finding.endLine ?? finding.line);
  // An empty block deletes the lines, so one blank line cannot be said.
  const sayable = survives(code) && code.length <= LONGEST_CODE && (code !== "" || lines.length === 0);
  if (!exact || !sayable || above > MOST_LINES_ABOVE) return null;
  return [codeBlock(code, suggestions === "range" ? "suggestion" : `suggestion:-${above}+0`)];
}

/** `anchor` is null for a comment that already stands on older lines. */
export function findingText(finding: Reported, record: FindingRecord, anchor: LineRange | null, voice: Voice): string {
  const { words, capabilities, instance } = voice;
  const text = markdownOf([
    paragraph(joined([badge(finding, words, true), strong(phrase(finding.title))])),
    ...reasonBlocks(finding),
    ...(oneClick(finding, anchor, capabilities) ?? fixBlocks(finding)),
    smallPrint(originNodes(finding, words), finding.blocks && phrase(words.dismissByReply)),
  ]);
  return withMarker({ instance, kind: "finding", data: record }, text);
}

export function fixedText(record: FindingRecord & { fixedIn: string }, earlierBody: string, voice: Voice): string {
  const { words, instance } = voice;
  // The earlier text may have been edited on the forge, and its suggestion must no longer be on offer.
  const earlier = prose(withoutMarker(earlierBody).replace(/\n<sub>.*$/, ""), 12_000);
  const text = markdownOf([
    paragraph("✅ ", joined([strong(words.fixedIn(shortSha(record.fixedIn))), phrase(record.title)])),
    ...folded(words.earlierComment, earlier),
  ]);
  return withMarker({ instance, kind: "finding", data: record }, text);
}

export function reviewText(count: number, head: string, { words, instance }: Omit<Voice, "capabilities">): string {
  return withMarker({ instance, kind: "review", data: null }, words.reviewBody(count, shortSha(head)));
}
