import type { BlockContent } from "mdast";
import type { PullRequestRef } from "../core/review.ts";
import { badge, fixBlocks, originNodes, placeNodes, reasonBlocks } from "../report/finding-blocks.ts";
import { inFull, type Reported } from "../report/findings.ts";
import { DEFAULT_INSTANCE, withMarker } from "../report/marker.ts";
import { bullets, folded, heading, type Inline, joined, link, paragraph, smallPrint, strong } from "../report/nodes.ts";
import {
  fitted,
  footerBlock,
  introBlocks,
  listed,
  remarkBlocks,
  restBlock,
  verdictOf,
} from "../report/review-blocks.ts";
import { codeSpan, markdownOf, phrase } from "../report/sanitise.ts";
import { type Wording, wordingFor } from "../report/wording.ts";
import { blocksLeft, ledgerAfter } from "./ledger.ts";
import type { Entry, Situation } from "./plan.ts";
import { translatedReview } from "./translated-review.ts";

export interface Links {
  /** The pull request as the forge names it, never as a report does. */
  readonly pullRequest: PullRequestRef;
  readonly report: string | null;
}

interface Page {
  readonly head: string;
  readonly words: Wording;
  readonly links: Links;
  readonly filePages: string;
}

const UNFOLDED = 10;

/** Even where the forge takes more: nobody reads a longer summary. */
const LONGEST_SUMMARY = 65_000;

function codeUrl({ path, line, side }: Reported, { head, links, filePages }: Page): string | null {
  if (path === null || side === "old") return null;
  const repository = links.pullRequest.url.replace(/(\/-)?\/(pulls?|merge_requests)\/\d+$/, "");
  const file = path.split("/").map(encodeURIComponent).join("/");
  return `${repository}/${filePages}/${head}/${file}${line === null ? "" : `#L${line}`}`;
}

function countsOf(open: readonly Entry[], fixed: number, dismissed: number, { head, words }: Page): Inline {
  if (open.length + fixed + dismissed === 0) return null;
  const fresh = open.filter(({ record }) => record.since === head).length;
  const counts = [words.newCount(fresh), words.openCount(open.length - fresh), words.fixedCount(fixed)];
  return strong(joined([...counts, dismissed > 0 && words.dismissedCount(dismissed)]));
}

function entryLine({ finding, record, home }: Entry, page: Page, ...rest: Inline[]): BlockContent {
  const { words } = page;
  const url = home?.comment.url ?? (finding && codeUrl(finding, page));
  const place = link(url, finding ? placeNodes(finding, words) : codeSpan(record.path ?? ""));
  const lead = badge(finding ?? { ...record, blocks: false }, words);
  return paragraph(joined([lead, phrase((finding ?? record).title), place, ...rest]));
}

function openBlocks(entry: Entry, page: Page, markNew: boolean): BlockContent[] {
  const { finding, home, record } = entry;
  const { words, head } = page;
  const isNew = markNew && record.since === head && strong(words.isNew);
  if (home || !finding) return [entryLine(entry, page, isNew, !finding && words.notRepeated)];
  if (!inFull(finding) && !finding.blocks) return [entryLine(entry, page, originNodes(finding, words), isNew)];
  // It has no comment of its own in which to give its reason.
  const dismissal = finding.blocks && phrase(words.dismissByComment(finding.id.slice(0, 8)));
  return [
    entryLine(entry, page, isNew),
    ...reasonBlocks(finding, 600),
    ...fixBlocks(finding),
    smallPrint(originNodes(finding, words), dismissal),
  ];
}

/** Every open finding, most serious first, with the tail of a long list folded. */
function openList(open: readonly Entry[], page: Page, most: number): BlockContent[] {
  const { words, head, links } = page;
  const markNew = open.some(({ record }) => record.since !== head);
  const items = open.slice(0, most).map((entry) => openBlocks(entry, page, markNew));
  return [
    ...bullets(items.slice(0, UNFOLDED)),
    ...folded(words.more(items.length - UNFOLDED), bullets(items.slice(UNFOLDED))),
    ...(open.length > most ? [restBlock(open.length - most, words, links.report)] : []),
  ];
}

function dismissedBlocks(entry: Entry, page: Page): BlockContent[] {
  const { by = "", reason, url = null } = entry.dismissal ?? {};
  return [entryLine(entry, page, joined([link(url, codeSpan(by)), phrase(reason ?? "")], page.words.colon))];
}

export function summaryText(entries: readonly Entry[], situation: Situation, links: Links): string {
  const { head, history, capabilities, instance } = situation;
  const review = translatedReview(situation.review);
  const words = wordingFor(review.language);
  const ledger = ledgerAfter(entries, history.ledger);
  const blocks = blocksLeft(entries);
  const { icon, text } = verdictOf(review, blocks.length, words);
  const page = { head, words, links, filePages: capabilities.filePages };
  const open = entries.filter(({ state, finding, home }) => state === "open" && (finding || home));
  const dismissed = entries.filter(({ state, finding }) => state === "dismissed" && finding);
  const fixed = ledger.fixed + entries.filter(({ state, home }) => state === "fixed" && home).length;
  const counts = countsOf(open, fixed, dismissed.length, page) ?? (review.status === "complete" && words.noFindings);
  const unclear = blocks.length > 0 && history.unclear && link(history.unclear.url, words.unclearDismissal);
  return fitted(Math.min(capabilities.maxBody, LONGEST_SUMMARY), (most) => {
    const body = markdownOf([
      heading(3, `${icon} ${text}`),
      ...introBlocks(review, words),
      ...(counts ? [paragraph(counts)] : []),
      ...openList(open, page, most),
      ...(unclear ? [paragraph("ℹ️ ", unclear)] : []),
      ...remarkBlocks(review, words, most),
      ...folded(
        words.dismissedHeading,
        listed(dismissed, most, words, (entry) => dismissedBlocks(entry, page)),
      ),
      footerBlock(review, words, instance === DEFAULT_INSTANCE ? "Plumbline" : `Plumbline (${instance})`),
    ]);
    return withMarker({ instance, kind: "summary", data: ledger }, body);
  });
}
