import type { Change } from "../core/change.ts";
import type { Capabilities, InlineComment } from "../core/forge.ts";
import type { Review } from "../core/review.ts";
import type { Reported } from "../report/findings.ts";
import { withMarker, withoutMarker } from "../report/marker.ts";
import { wordingFor } from "../report/wording.ts";
import { anchorOf } from "./anchor.ts";
import { fileAt } from "./code.ts";
import { findingText, fixedText, type Voice } from "./comment-text.ts";
import type { Dismissal } from "./dismissal.ts";
import type { History, Home } from "./history.ts";
import { pair, type Traced } from "./pairing.ts";
import { type Current, type FindingRecord, keyOf } from "./record.ts";
import type { Step } from "./reworked.ts";
import { whereaboutsOf } from "./whereabouts.ts";

/** More open threads than this bury the important ones, and trip the forges' rate limits. */
const MOST_THREADS = 25;

export interface Situation {
  readonly review: Review;
  readonly current: readonly Current[];
  /** The pull request's diff at `head`, from git and not from the report. */
  readonly change: Change;
  readonly head: string;
  readonly history: History;
  /** The diff to `head` from each earlier head that git still has. */
  readonly diffs: ReadonlyMap<string, readonly Step[]>;
  readonly capabilities: Capabilities;
  readonly instance: string;
}

/** How one finding stands once the plan is applied, and the write that it needs. */
export interface Entry {
  readonly state: "open" | "fixed" | "dismissed";
  readonly record: FindingRecord;
  /** Null when this review does not report it. */
  readonly finding: Reported | null;
  readonly home: Home | null;
  readonly dismissal: Dismissal | null;
  readonly create?: InlineComment;
  readonly edit?: { readonly body: string; readonly resolve: boolean };
}

/** Whether this review would have reported the finding again, had it still been there. */
function lookedAgain({ record, now }: Traced, { review, change }: Situation): boolean {
  const file = fileAt(change, now.path);
  if (now.path !== null && (file === undefined || (file.status === "removed" && record.side === "new"))) return true;
  const status = now.path === null ? "reviewed" : review.files.find(({ path }) => path === now.path)?.status;
  if (record.withModel && review.model === null) return false;
  if (record.rule === null && now.path !== null) return status === "reviewed";
  return review.status === "complete" && (status === "reviewed" || status === "rules-only");
}

/** Its own lines stand, but the function around them has changed since it was last reported. */
function reworked({ record, now }: Traced, { diffs }: Situation): boolean {
  const step = diffs.get(record.head)?.find(({ path }) => path === now.path);
  return record.side === "new" && now.range !== null && step?.reworks(now.range.line) === true;
}

function notReported(earlier: Traced, situation: Situation, voice: Voice): Entry {
  const { record, home, dismissal, now } = earlier;
  if (record.fixedIn) return { state: "fixed", record, finding: null, home, dismissal: null };
  const silenced = situation.review.suppressions.some(({ rule, path }) => rule === record.rule && path === now.path);
  const gone = (!now.intact || (reworked(earlier, situation) && !silenced)) && lookedAgain(earlier, situation);
  // People also resolve a thread after fixing its code, before the next review. That is a fix, not a dismissal.
  const tidied = dismissal?.reason === null && !situation.history.ledger.upheld.includes(keyOf(record));
  if (!gone || (dismissal && !tidied)) {
    return { state: dismissal ? "dismissed" : "open", record, finding: null, home, dismissal };
  }
  const fixed = { ...record, fixedIn: situation.head };
  const entry = { state: "fixed", record: fixed, finding: null, home, dismissal: null } as const;
  if (home === null || earlier.answered) return entry;
  const { thread, comment } = home;
  const resolve = situation.capabilities.resolve && !thread.resolved && thread.comments[0] === comment;
  return { ...entry, edit: { body: fixedText(fixed, comment.body, voice), resolve } };
}

function reported(
  { finding, record: fresh }: Current,
  earlier: Traced | undefined,
  situation: Situation,
  voice: Voice,
): Entry {
  if (earlier === undefined) return { state: "open", record: fresh, finding, home: null, dismissal: null };
  const { home, dismissal, now } = earlier;
  if (dismissal) return { state: "dismissed", record: earlier.record, finding, home, dismissal };
  const record = { ...fresh, since: earlier.record.since };
  const open = { state: "open", record, finding, home, dismissal } as const;
  if (home === null) {
    const unplaced = earlier.record.unplaced && earlier.record.head === record.head;
    return unplaced ? { ...open, record: { ...record, unplaced } } : open;
  }
  // The marker must describe what a reader would now be dismissing.
  if (!now.intact || earlier.record.blocks !== record.blocks) {
    return { ...open, edit: { body: findingText(finding, record, null, voice), resolve: false } };
  }
  if (!reworked(earlier, situation)) return { ...open, record: earlier.record };
  // It has outlived this edit of its function, which must not pass for its fix if a later review misses it.
  const data = { ...earlier.record, head: record.head, path: now.path, ...now.range };
  const body = withMarker({ instance: voice.instance, kind: "finding", data }, withoutMarker(home.comment.body));
  return { ...open, record: data, edit: { body, resolve: false } };
}

function commentFor({ finding, record }: Entry, { change, review }: Situation, voice: Voice): InlineComment | null {
  const file = fileAt(change, record.path);
  if (!finding?.inline || record.unplaced || file === undefined) return null;
  if (finding.side === "old" && review.change.base !== change.base) return null;
  const anchor = anchorOf(finding, file, voice.capabilities);
  return anchor && { ...anchor, file, side: finding.side, body: findingText(finding, record, anchor, voice) };
}

/** Decides every write. It reads nothing and writes nothing itself. */
export function planPosting(situation: Situation): Entry[] {
  const { review, current, change, head, history, diffs, capabilities, instance } = situation;
  const voice = { words: wordingFor(review.language), capabilities, instance };
  const traced = history.earlier.map((earlier) => {
    const { record } = earlier;
    const since = record.head === head ? [] : (diffs.get(record.head) ?? null);
    const settled = { path: record.path, range: null, intact: false, untouched: () => null };
    return { ...earlier, now: record.fixedIn ? settled : whereaboutsOf(record, change, since) };
  });
  const pairs = pair(current, traced);
  const paired = new Set(pairs.values());
  const entries = current.map((finding) => reported(finding, pairs.get(finding), situation, voice));

  let room = MOST_THREADS - entries.filter(({ state, home }) => state === "open" && home).length;
  const placed = entries.map((entry) => {
    const create = room > 0 && entry.state === "open" && !entry.home ? commentFor(entry, situation, voice) : null;
    if (create === null) return entry;
    room--;
    return { ...entry, create };
  });
  return [...placed, ...traced.filter((e) => !paired.has(e)).map((earlier) => notReported(earlier, situation, voice))];
}
