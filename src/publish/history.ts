import type { Comment, Thread } from "../core/forge.ts";
import { type Board, byPlumbline, ownData } from "./board.ts";
import { type Dismissal, type Dismissals, dismissalsOn } from "./dismissal.ts";
import { type FindingRecord, keyOf, type Ledger, ledgerSchema, recordSchema } from "./record.ts";

/** Where a finding has a comment of its own. */
export interface Home {
  readonly thread: Thread;
  readonly comment: Comment;
}

/** A finding that was posted before. */
export interface Earlier {
  readonly record: FindingRecord;
  /** Null for one that is only in the summary. */
  readonly home: Home | null;
  /** Whether it still holds depends on the code, which the plan checks. */
  readonly dismissal: Dismissal | null;
  /** A person has replied. */
  readonly answered: boolean;
}

export interface History {
  readonly summary: Comment | undefined;
  /** With the rulings brought up to date. */
  readonly ledger: Ledger;
  /** Oldest first, those with a comment before those without. */
  readonly earlier: readonly Earlier[];
  /** The latest dismissal, if it fits no finding or several. */
  readonly unclear: Comment | null;
}

const NO_LEDGER: Ledger = { listed: [], fixed: 0, rulings: {}, sole: null, upheld: [] };

export function isSummary(board: Board, comment: Comment): boolean {
  return ownData(board, comment, "summary") !== undefined;
}

/** Not only a thread's first comment: Gitea joins all comments on one line. */
export function homesIn(board: Board, threads: readonly Thread[]): { record: FindingRecord; home: Home }[] {
  return threads.flatMap((thread) =>
    thread.comments.flatMap((comment) => {
      const { data: record } = recordSchema.safeParse(ownData(board, comment, "finding"));
      return record ? [{ record, home: { thread, comment } }] : [];
    }),
  );
}

async function commented(board: Board, threads: readonly Thread[], dismissals: Dismissals): Promise<Earlier[]> {
  const earlier: Earlier[] = [];
  for (const { record, home } of homesIn(board, threads)) {
    const replies = home.thread.comments.slice(home.thread.comments.indexOf(home.comment) + 1);
    const answered = replies.some((reply) => !reply.author.bot && !byPlumbline(board, reply));
    earlier.push({ record, home, answered, dismissal: await dismissals.inThread(home.thread, home.comment, replies) });
  }
  return earlier;
}

/**
 * Everything that this instance has posted, and what people have done with it. `current` lets a dismissal name a
 * finding that the summary had no room to keep.
 */
export async function readHistory(
  board: Board,
  options: { readonly reactions?: boolean; readonly current?: readonly FindingRecord[] } = {},
): Promise<History> {
  const { forge, id } = board;
  const [comments, threads] = await Promise.all([forge.comments(id), forge.threads(id, options)]);
  const summary = comments.find((comment) => isSummary(board, comment));
  const ledger = ledgerSchema.safeParse(summary && ownData(board, summary, "summary")).data ?? NO_LEDGER;
  const dismissals = dismissalsOn(board);

  const inline = await commented(board, threads, dismissals);
  const homed = new Set(inline.filter(({ record }) => !record.fixedIn).map(({ record }) => keyOf(record)));
  const bare = (record: FindingRecord): Earlier => ({ record, home: null, dismissal: null, answered: false });
  const known = [...inline, ...ledger.listed.filter((record) => !homed.has(keyOf(record))).map(bare)];
  const keys = new Set([...homed, ...ledger.listed.map(keyOf)]);
  const unkept = (options.current ?? []).filter((record) => !keys.has(keyOf(record))).map(bare);

  // On GitLab, an answer to the summary is in a thread without a place.
  const general = [...comments, ...threads.flatMap((thread) => (thread.path === null ? thread.comments : []))];
  const afterSummary = general.filter(({ createdAt }) => summary !== undefined && createdAt >= summary.createdAt);
  const records = [known, unkept].map((group) => group.map(({ record }) => record));
  const { rulings, byKey, unclear } = await dismissals.outsideThreads(afterSummary, ledger, records);
  const ruled = (entry: Earlier): Earlier => ({
    ...entry,
    dismissal: byKey.get(keyOf(entry.record)) ?? entry.dismissal,
  });
  const earlier = [...known.map(ruled), ...unkept.map(ruled).filter(({ dismissal }) => dismissal !== null)];
  return { summary, ledger: { ...ledger, rulings }, earlier, unclear };
}
