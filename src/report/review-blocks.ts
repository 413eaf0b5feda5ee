import type { BlockContent } from "mdast";
import type { Review } from "../core/review.ts";
import { countFiles, omissionsOf } from "./coverage.ts";
import { bullets, folded, type Inline, joined, link, paragraph, smallPrint, strong } from "./nodes.ts";
import { codeSpan, phrase, prose, shortened } from "./sanitise.ts";
import type { Wording } from "./wording.ts";

const PATHS_SHOWN = 10;
const ITEMS_SHOWN = 20;
/** How many findings, and of other lists how many items, to try in turn until a comment fits. */
const ALLOWANCES = [100, 50, 25, 12, 6, 3, 1];

export interface Verdict {
  readonly state: "failure" | "error" | "success";
  readonly icon: string;
  readonly text: string;
}

/** `blocking` counts the blocks that still stand: a dismissal lifts one without changing the review. */
export function verdictOf(review: Review, blocking: number, words: Wording): Verdict {
  if (blocking > 0) {
    return { state: "failure", icon: "❌", text: `${words.needsChanges}${words.colon}${words.blockers(blocking)}` };
  }
  if (review.status !== "complete") {
    return { state: "error", icon: "⚠️", text: review.status === "partial" ? words.incomplete : words.notReviewed };
  }
  const rulesOnly = review.files.length > 0 && countFiles(review, "reviewed") === 0;
  return { state: "success", icon: "✅", text: rulesOnly ? words.passOnRules : words.pass };
}

/** Why the review is incomplete, what the change does, and what it does well. */
export function introBlocks({ status, reason, summary, praise }: Review, words: Wording): BlockContent[] {
  const warning = paragraph(joined([strong(words.incompleteBecause), phrase(reason ?? "", 1000)], " "));
  return [
    ...(status === "complete" ? [] : [{ type: "blockquote" as const, children: [warning] }]),
    ...prose(summary, 2000),
    ...(praise ? [paragraph(words.doneWell, words.colon, phrase(praise))] : []),
  ];
}

/** A list of the first `most` items, and a line for the rest. */
export function listed<Item>(
  items: readonly Item[],
  most: number,
  words: Wording,
  blocksOf: (item: Item) => readonly BlockContent[],
): BlockContent[] {
  const rest = items.length - most;
  return bullets([...items.slice(0, most).map(blocksOf), ...(rest > 0 ? [[restBlock(rest, words, null)]] : [])]);
}

export function restBlock(count: number, words: Wording, reportUrl: string | null): BlockContent {
  return paragraph(words.more(count), words.colon, link(reportUrl, words.fullReport));
}

/** Notices, suppressions, and what was not reviewed and why. */
export function remarkBlocks(review: Review, words: Wording, allowance: number): BlockContent[] {
  const most = Math.min(allowance, ITEMS_SHOWN);
  const span = (text: string): Inline => codeSpan(shortened(text, 200));
  const remarks = [
    ...review.notices.map((notice) => (): Inline => phrase(notice, 500)),
    ...review.suppressions.map(
      ({ honoured, rule, path, line, reason }) =>
        (): Inline => [
          honoured ? words.suppressed : words.suppressionRefused,
          words.colon,
          joined([span(rule), span(`${path}:${line}`), phrase(reason)]),
        ],
    ),
  ];
  const omissions = omissionsOf(review);
  const files = omissions.reduce((sum, { paths }) => sum + paths.length, 0);
  const groups = listed(omissions, most, words, ({ status, reason, paths }) => {
    const shown = paths.slice(0, Math.min(most, PATHS_SHOWN)).map(span);
    const names = joined([...shown, paths.length > shown.length && words.more(paths.length - shown.length)], ", ");
    const label = status === "skipped" ? words.skipped : words.rulesOnly;
    return [paragraph(joined([label, phrase(reason ?? "")]), words.colon, names)];
  });
  const notes = remarks.slice(0, most).map((remark) => paragraph("ℹ️ ", remark()));
  const rest = remarks.length > most ? [restBlock(remarks.length - most, words, null)] : [];
  return [...notes, ...rest, ...folded(words.omissions(files), groups)];
}

export function footerBlock(review: Review, words: Wording, name = "Plumbline"): BlockContent {
  const { model, usage, files, change } = review;
  const facts =
    model === null
      ? [words.ruleCoverage(files.length - countFiles(review, "skipped"), files.length), words.noModel]
      : [
          words.coverage(countFiles(review, "reviewed"), files.length),
          codeSpan(shortened(model, 100)),
          words.tokens(usage.promptTokens + usage.replyTokens),
        ];
  return smallPrint(name, phrase(change.head?.slice(0, 10) ?? ""), ...facts);
}

/** The fullest text that fits. Whole items are left out, so the marker, the verdict and the markup stay intact. */
export function fitted(limit: number, write: (allowance: number) => string): string {
  for (const allowance of ALLOWANCES) {
    const text = write(allowance);
    if (text.length <= limit) return text;
  }
  return write(0);
}
