import type { BlockContent } from "mdast";
import type { Review } from "../core/review.ts";
import { badge, fixBlocks, LONGEST_CODE, originNodes, placeNodes, reasonBlocks } from "./finding-blocks.ts";
import { inFull, type Reported, reportedIn } from "./findings.ts";
import { bullets, heading, joined, paragraph } from "./nodes.ts";
import { footerBlock, introBlocks, remarkBlocks, restBlock, verdictOf } from "./review-blocks.ts";
import { codeBlock, markdownOf, phrase, shortened } from "./sanitise.ts";
import { type Wording, wordingFor } from "./wording.ts";

function findingBlocks(finding: Reported, words: Wording): BlockContent[] {
  const fix = fixBlocks(finding);
  const quote = fix.length === 0 && finding.quote ? [codeBlock(shortened(finding.quote, LONGEST_CODE), null)] : [];
  return [
    heading(3, joined([badge(finding, words, true), phrase(finding.title)])),
    paragraph(joined([placeNodes(finding, words), originNodes(finding, words)])),
    ...quote,
    ...reasonBlocks(finding),
    ...fix,
  ];
}

/** The review with its first `allowance` findings. */
export function markdownReport(review: Review, allowance: number): string {
  const words = wordingFor(review.language);
  const all = reportedIn(review);
  const shown = all.slice(0, allowance);
  const { icon, text } = verdictOf(review, review.violations.length, words);
  const lines = shown
    .filter((finding) => !inFull(finding))
    .map((f) => [paragraph(joined([badge(f, words), phrase(f.title), placeNodes(f, words), originNodes(f, words)]))]);
  return markdownOf([
    heading(2, `${icon} ${text}`),
    ...introBlocks(review, words),
    ...(all.length === 0 && review.status === "complete" ? [paragraph(words.noFindings)] : []),
    ...shown.filter(inFull).flatMap((finding) => findingBlocks(finding, words)),
    ...(lines.length > 0 ? [heading(3, words.otherHeading), ...bullets(lines)] : []),
    ...(all.length > shown.length ? [restBlock(all.length - shown.length, words, null)] : []),
    ...remarkBlocks(review, words, allowance),
    footerBlock(review, words),
  ]);
}

export function renderMarkdown(review: Review): string {
  return `${markdownReport(review, Infinity)}\n`;
}
