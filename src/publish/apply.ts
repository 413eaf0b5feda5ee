import { type CommitStatus, ForgeError, failedAs, fallback, type PullRequest } from "../core/forge.ts";
import { DEFAULT_INSTANCE } from "../report/marker.ts";
import { verdictOf } from "../report/review-blocks.ts";
import { wordingFor } from "../report/wording.ts";
import { type Board, upsertComment, written } from "./board.ts";
import { shortSha } from "./comment-text.ts";
import { isSummary } from "./history.ts";
import { postComments } from "./inline-review.ts";
import { blocksLeft } from "./ledger.ts";
import type { Entry, Situation } from "./plan.ts";
import { type Links, summaryText } from "./summary-text.ts";

export interface Applied {
  readonly entries: readonly Entry[];
  readonly status: CommitStatus;
  readonly notices: readonly string[];
}

export function requireHead({ head, ref }: PullRequest, reviewed: string): void {
  if (head.sha === reviewed) return;
  const message = `The review is of ${shortSha(reviewed)}, but ${ref.url} has moved on to ${shortSha(head.sha)}.`;
  throw new ForgeError("head-moved", message, "Review the pull request again, and post that report.");
}

export function statusName(instance: string): string {
  return instance === DEFAULT_INSTANCE ? "plumbline" : `plumbline/${instance}`;
}

/** Sets this instance's commit status, unless it already says that. */
export async function setStatus(board: Board, head: string, status: Omit<CommitStatus, "name">): Promise<void> {
  const { forge, id } = board;
  const name = statusName(board.instance);
  // GitLab has one state for `failure` and `error`; the description tells them apart.
  const same = (other: CommitStatus): boolean =>
    other.name === name &&
    other.description === status.description &&
    (other.state === "success") === (status.state === "success");
  const stored = async (): Promise<true | undefined> => {
    const statuses = await forge.statuses(id.repository, head, { checkRuns: false }).catch(fallback([], "refused"));
    return statuses.some(same) || undefined;
  };
  if (await stored()) return;
  await written(board, () => forge.setStatus(id.repository, head, { ...status, name }).then(() => true), stored);
}

/** The edit comes last: it records the fix, so a run that stops in between is finished by the next. */
async function editComments(board: Board, entries: readonly Entry[], notices: Set<string>): Promise<void> {
  const { forge, id } = board;
  for (const { home, edit } of entries) {
    if (!home || !edit) continue;
    if (edit.resolve && notices.size === 0) {
      await written(board, () => forge.resolve(id, home.thread)).catch((error: unknown) => {
        if (!failedAs(error, "refused")) throw error;
        notices.add("The token may not resolve threads, so fixed findings are only marked as fixed.");
      });
    }
    await written(board, () => forge.editThreadComment(id, home.thread, home.comment.id, edit.body));
  }
}

/**
 * Makes the planned writes: comments, then the summary, then the status. When one step fails the later ones are still
 * tried, so that the findings reach the summary, and the first failure is thrown at the end.
 */
export async function applyPlan(
  board: Board,
  plan: readonly Entry[],
  situation: Situation,
  links: Links,
): Promise<Applied> {
  const { review, head, history } = situation;
  const words = wordingFor(review.language);
  const notices = new Set<string>();
  const failures: unknown[] = [];
  const failed = (error: unknown): null => {
    // After the other kinds, a further write would be wrong, be refused too, or prolong the limit.
    if (!failedAs(error, "uncertain", "rejected", "not-found", "unavailable")) throw error;
    failures.push(error);
    return null;
  };
  const stillCurrent = async (): Promise<void> => requireHead(await board.forge.pullRequest(board.id), head);

  await stillCurrent();
  const entries = await postComments(board, plan, situation, failed);
  await editComments(board, entries, notices).catch(failed);
  if (plan.some(({ create, edit }) => create || edit)) await stillCurrent();

  const body = summaryText(entries, situation, links);
  const summary = await upsertComment(board, history.summary, body, (c) => isSummary(board, c)).catch(failed);
  const { state, text } = verdictOf(review, blocksLeft(entries).length, words);
  const status: Omit<CommitStatus, "name"> =
    summary === null
      ? { state: "error", description: words.undelivered, url: links.report }
      : { state, description: text, url: summary.url };
  await setStatus(board, head, status).catch((error: unknown) => {
    // The comments are there, so this is no read-only token.
    const advice = "Let the token write commit statuses (on GitHub, `statuses: write`), and post again.";
    const refused = failedAs(error, "refused") && `The commit status was refused: ${error.message}`;
    failures.push(refused ? new ForgeError("rejected", refused, advice) : error);
  });
  if (failures.length > 0) throw failures[0];
  return { entries, status: { ...status, name: statusName(board.instance) }, notices: [...notices] };
}
