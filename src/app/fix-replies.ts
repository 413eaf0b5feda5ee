import type { Thread } from "../core/forge.ts";
import { type CommitFacts, fixesIn, roundsAt } from "../fix/commit-message.ts";
import type { FixOutcome } from "../fix/report.ts";
import { caveatIn, explanation, fixWording } from "../fix/wording.ts";
import type { Board } from "../publish/board.ts";
import { shortSha } from "../publish/comment-text.ts";
import { findNote, noteIn, replyOnce, say, sayOnce } from "../publish/notes.ts";
import { oneLine } from "../report/findings.ts";
import type { Matter } from "./fix-agenda.ts";

/** The fix rounds since a person last pushed. */
export interface Streak {
  /** That person's commit. */
  readonly since: string;
  readonly rounds: number;
}

const handOverKey = (since: string, most: number): string => `fix-limit:${since}:${most}`;

/** Rounds that pushed are counted in their commits. Those that ran into the limit without a push left a comment. */
export async function streakOf(
  board: Board,
  commits: readonly CommitFacts[],
  head: string,
  most: number,
): Promise<Streak> {
  const since = commits.find((commit) => roundsAt(commit) === 0)?.id ?? commits.at(-1)?.parent ?? head;
  const handedOver = await findNote(board, handOverKey(since, most));
  return { since, rounds: Math.max(commits[0] ? roundsAt(commits[0]) : 0, handedOver ? most : 0) };
}

export async function handOver(board: Board, { since }: Streak, most: number, language: string): Promise<void> {
  await sayOnce(board, { key: handOverKey(since, most), text: fixWording(language).handOver(most) });
}

/** Saves reading all threads again for a reply that is plainly there. */
async function reply(board: Board, thread: Thread, key: string, text: string): Promise<void> {
  const said = thread.comments.some((comment) => noteIn(board, comment)?.key.endsWith(`:${key}`));
  if (!said) await replyOnce(board, thread, { key, text });
}

/**
 * Replies to every comment that one of these commits says that it fixes. The commits are the record, so a run that was
 * killed after its push is finished by the next.
 */
export async function replyFromCommits(board: Board, commits: readonly CommitFacts[], language: string): Promise<void> {
  const ours = commits.filter((commit) => roundsAt(commit) > 0 && fixesIn(commit).size > 0);
  if (ours.length === 0) return;
  const [threads, words] = [await board.forge.threads(board.id), fixWording(language)];
  for (const commit of ours.toReversed()) {
    const fixes = fixesIn(commit);
    const caveat = caveatIn(commit.message, words);
    for (const thread of threads) {
      const ids = thread.comments.map(({ id }) => id).filter((id) => fixes.has(id));
      const summaries = [...new Set(ids.map((id) => fixes.get(id)))].join(" ");
      const text = `${words.fixedIn(shortSha(commit.id))} ${summaries} ${caveat}`.trim();
      if (ids.length > 0) await reply(board, thread, `fix:${ids.at(-1)}:${commit.id}`, text);
    }
  }
}

/** Answers questions, and says why the rest was not fixed. Findings without a thread share one comment. */
export async function replyToRest(
  board: Board,
  matters: readonly Matter[],
  outcomes: readonly FixOutcome[],
  language: string,
): Promise<void> {
  const unthreaded: string[] = [];
  for (const { target, thread, key } of matters) {
    const outcome = outcomes.find(({ id }) => id === target.id);
    if (!outcome || outcome.state === "fixed") continue;
    const { state, cause, title } = outcome;
    // An error may name the operator's machines and accounts.
    const note = cause === "fixer-failed" || cause === "unreviewed" ? "" : outcome.note;
    const text = explanation({ state, cause, note }, fixWording(language));
    if (thread === null) unthreaded.push(`- ${oneLine(title)}: ${text}`);
    else await reply(board, thread, `fix:${key}:${cause === null || cause === "no-request" ? state : "open"}`, text);
  }
  if (unthreaded.length > 0) await say(board, { key: "fix-unthreaded", text: unthreaded.join("\n") });
}
