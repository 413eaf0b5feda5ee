import type { BlockContent } from "mdast";
import type { PullRequestRef } from "../core/review.ts";
import { badge, fixBlocks, originNodes, placeNodes, reasonBlocks } from "../report/finding-blocks.ts";
import type { Reported } from "../report/findings.ts";
import { DEFAULT_INSTANCE, withMarker } from "../report/marker.ts";
import { folded, heading, type Inline, joined, link, paragraph, smallPrint, strong } from "../report/nodes.ts";
import { fitted, footerBlock, introBlocks, listed, remarkBlocks, verdictOf } from "../report/review-blocks.ts";
import { codeSpan, markdownOf, phrase } from "../report/sanitise.ts";
import { type Wording, wordingFor } from "../report/wording.ts";
import { blocksLeft, ledgerAfter } from "./ledger.ts";
import type { Entry, Situation } from "./plan.ts";

export interface Links {
  /** The pull request as the forge names it, never as a report does. */
  readonly pullRequest: PullRequestRef;
  readonly report: string | null;
}

const FILE_PAGES = { github: "blob", gitlab: "-/blob", gitea: "src/commit" } as const;
/** Even where the forge takes more: nobody reads a longer summary. */
const LONGEST_SUMMARY = 65_000;

function codeUrl({ path, line, side }: Reported, head: string, { forge, url }: PullRequestRef): string | null {
  if (path === null || side === "old") return null;
  const repository = url.replace(/(\/-)?\/(pulls?|merge_requests)\/\d+$/, "");
  const file = path.split("/").map(encodeURIComponent).join("/");
  return `${repository}/${FILE_PAGES[forge]}/${head}/${file}${line === null ? "" : `#L${line}`}`;
}

function countsOf(entries: readonly Entry[], fixedUnlisted: number, head: string, words: Wording): Inline {
  const open = entries.filter(({ state, finding, home }) => state === "open" && (finding || home));
  const fresh = open.filter(({ record }) => record.since === head).length;
  const fixed = fixedUnlisted + entries.filter(({ state, home }) => state === "fixed" && home).length;
  const dismissed = entries.filter(({ state, finding }) => state === "dismissed" && finding).length;
  if (open.length + fixed + dismissed === 0) return null;
  const counts = [words.newCount(fresh), words.openCount(open.length - fresh), words.fixedCount(fixed)];
  return strong(joined([...counts, dismissed > 0 && words.dismissedCount(dismissed)]));
}

function findingSections(entries: readonly Entry[], situation: Situation, links: Links, most: number): BlockContent[] {
  const words = wordingFor(situation.review.language);
  const line = ({ finding, record, home }: Entry, ...rest: Inline[]): BlockContent => {
    const url = home?.comment.url ?? (finding && codeUrl(finding, situation.head, links.pullRequest));
    const place = link(url, finding ? placeNodes(finding, words) : codeSpan(record.path ?? ""));
    const lead = badge(finding ?? { ...record, blocks: false }, words);
    return paragraph(joined([[lead, " ", phrase((finding ?? record).title)], place, ...rest]));
  };
  const commented = (entry: Entry): BlockContent[] => [line(entry, !entry.finding && words.notRepeated)];
  const uncommented = (entry: Entry): BlockContent[] => {
    const finding = entry.finding as Reported;
    const first = line(entry, originNodes(finding, words), finding.blocks && ["ID ", codeSpan(finding.id.slice(0, 8))]);
    // One that deserved a comment has nowhere else to give its reason.
    return finding.inline || finding.blocks ? [first, ...reasonBlocks(finding, 600), ...fixBlocks(finding)] : [first];
  };
  const dismissed = (entry: Entry): BlockContent[] => {
    const { by = "", reason, url = null } = entry.dismissal ?? {};
    return [line(entry, joined([link(url, codeSpan(by)), phrase(reason ?? "")], words.colon))];
  };
  const list = (keep: (entry: Entry) => unknown, blocksOf: (entry: Entry) => BlockContent[]): BlockContent[] =>
    listed(entries.filter(keep), most, words, blocksOf, links.report);
  const inline = list(({ state, home }) => state === "open" && home, commented);
  const others = list(({ state, home, finding }) => state === "open" && !home && finding, uncommented);
  const waived = list(({ state, finding }) => state === "dismissed" && finding, dismissed);
  return [
    ...inline,
    ...(others.length > 0 ? [paragraph(strong(words.listedHeading)), ...others] : []),
    ...folded(words.dismissedHeading, waived),
  ];
}

export function summaryText(entries: readonly Entry[], situation: Situation, links: Links): string {
  const { review, head, history, capabilities, instance } = situation;
  const words = wordingFor(review.language);
  const ledger = ledgerAfter(entries, history.ledger);
  const blocks = blocksLeft(entries);
  const { icon, text } = verdictOf(review, blocks.length, words);
  const counts = countsOf(entries, ledger.fixed, head, words) ?? (review.status === "complete" && words.noFindings);
  const unclear = blocks.length > 0 && history.unclear && link(history.unclear.url, words.unclearDismissal);
  const needsId = blocks.some(({ home }) => home === null);
  const help = needsId ? words.dismissByComment : unclear && words.dismissByReply;
  return fitted(Math.min(capabilities.maxBody, LONGEST_SUMMARY), (most) => {
    const body = markdownOf([
      heading(3, `${icon} ${text}`),
      ...introBlocks(review, words),
      ...(counts ? [paragraph(counts)] : []),
      ...findingSections(entries, situation, links, most),
      ...(help ? [smallPrint(unclear, phrase(help))] : []),
      ...remarkBlocks(review, words, most),
      footerBlock(review, words, instance === DEFAULT_INSTANCE ? "Plumbline" : `Plumbline (${instance})`),
    ]);
    return withMarker({ instance, kind: "summary", data: ledger }, body);
  });
}
