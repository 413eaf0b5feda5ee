import { PlumblineError } from "../../core/error.ts";
import type { Comment, PullRequest } from "../../core/forge.ts";
import { setStatus } from "../../publish/apply.ts";
import type { Board } from "../../publish/board.ts";
import { shortSha } from "../../publish/comment-text.ts";
import { findNote, noteIn, say } from "../../publish/notes.ts";

const KEY = "gave-up";

/** For the pull request's readers. A fault of our own is described in the log only. */
export function causeOf(error: unknown): string {
  if (!(error instanceof PlumblineError))
    return "It is a fault in Plumbline or its machine; the service's log has the cause.";
  return `${error.message.replace(/\.?$/, ".")} ${error.advice}`;
}

/** The comment changes once for each head: every edit makes the next sweep look at the pull request again. */
export async function sayGaveUp(board: Board, { head }: PullRequest, error: unknown): Promise<void> {
  const earlier = await findNote(board, KEY);
  const text = `**Plumbline could not finish its work on ${shortSha(head.sha)}.**\n\n${causeOf(error)}\n\nComment \`@plumbline review\` or push to try again.`;
  const said = earlier && noteIn(board, earlier)?.state === head.sha;
  const comment = said ? earlier : await say(board, { key: KEY, text, state: head.sha });
  await setStatus(board, head.sha, {
    state: "error",
    description: "The review could not be finished",
    url: comment.url,
  });
}

export async function retractGaveUp(board: Board, comments: readonly Comment[]): Promise<void> {
  const notes = comments.map((comment) => noteIn(board, comment));
  if (!notes.some((note) => note?.key === KEY && note.state !== null)) return;
  await say(board, { key: KEY, text: "An earlier run failed here. A later one has finished.", state: null });
}
