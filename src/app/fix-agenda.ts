import { subjectBetween } from "../adapters/git/commits.ts";
import type { Thread } from "../core/forge.ts";
import { linesOf, mapLine } from "../core/lines.ts";
import type { Bench } from "../fix/bench.ts";
import { isSerious, left, type Target, targetOf, type Verdict } from "../fix/target.ts";
import type { Board } from "../publish/board.ts";
import { homesIn } from "../publish/history.ts";
import { noteIn } from "../publish/notes.ts";
import type { Standing } from "../publish/standing.ts";
import { oneLine } from "../report/findings.ts";
import { shortened } from "../report/sanitise.ts";
import type { FixOptions } from "./fix-options.ts";
import { classOf, conversationOf, latestRequest, type OpenThread, readOpenThreads } from "./fix-threads.ts";
import type { OpenedPullRequest } from "./pull-request.ts";

/** Something on a pull request that is to be fixed or answered. */
export interface Matter {
  readonly target: Target;
  /** Null for a finding that is only in the summary. */
  readonly thread: Thread | null;
  /** The id of the comment to answer: our finding, or the latest of anyone else's. */
  readonly key: string | null;
  /** A verdict where there is nothing to do. */
  readonly task: "fix" | "answer" | Verdict;
}

/** How we have replied to a comment: with a commit, a settled state, or `open`. */
function repliesTo(board: Board, thread: Thread, key: string): string[] {
  const keys = thread.comments.flatMap((comment) => noteIn(board, comment)?.key ?? []);
  return keys.flatMap((said) => said.split(`:fix:${key}:`).slice(1));
}

/** Where a thread's line stands now, with the code that was commented on. */
async function placeOf(
  { path, line, side, commit }: Thread,
  opened: OpenedPullRequest,
  bench: Bench,
): Promise<{ path: string | null; line: number | null; quote: string }> {
  if (path === null || line === null || side === "old" || commit === null || !(await opened.fetchCommit(commit)))
    return { path, line: null, quote: "" };
  const text = (await bench.read(commit, [path])).get(path) ?? "";
  const quote = linesOf(text)
    .slice(Math.max(0, line - 3), line)
    .join("\n");
  const since =
    commit === bench.start.tree ? [] : (await subjectBetween(opened.repository, commit, bench.start.tree)).change.files;
  const step = since.find((file) => (file.oldPath ?? file.path) === path);
  return { path: step?.path ?? path, line: mapLine(step?.edits ?? [], "old", line), quote };
}

async function requestIn(
  open: OpenThread,
  opened: OpenedPullRequest,
  board: Board,
  bench: Bench,
): Promise<Matter | null> {
  const [{ thread }, request] = [open, latestRequest(open, board)];
  // Whatever was fixed, disputed or answered stays so until someone writes again. What failed is tried again.
  if (!request || repliesTo(board, thread, request.id).some((reply) => reply !== "open")) return null;
  const { kind, priority, asksForChange } = await classOf(open, board, bench.ask);
  const { quote, ...place } = await placeOf(thread, opened, bench);
  const conversation = `${quote && `The comment is on the last of these lines:\n${quote}\n\n`}${conversationOf(open)}`;
  const target = {
    id: `comment-${request.id}`,
    priority,
    ...place,
    title: shortened(oneLine(request.text), 100),
    finding: null,
    conversation,
  };
  return {
    target,
    thread,
    key: request.id,
    task: asksForChange ? "fix" : kind === "question" ? "answer" : left("no-request"),
  };
}

function findingIn(standing: Standing, threads: readonly OpenThread[], board: Board): Matter | null {
  const { state, finding, record } = standing;
  if (state !== "open" || finding === null) return null;
  const open = threads.find(({ thread }) => thread.id === standing.thread?.id);
  const task = isSerious(finding) || finding.secret ? "fix" : left("optional");
  if (!open) return task === "fix" ? { target: targetOf(finding), thread: null, key: null, task } : null;
  const { thread } = open;
  const key =
    homesIn(board, [thread]).findLast((each) => each.record.id === record.id)?.home.comment.id ?? thread.comments[0].id;
  // A disputed finding waits for a person, whose answer is then a request of its own.
  if (repliesTo(board, thread, key).includes("disputed")) return null;
  return { target: targetOf(finding, conversationOf(open)), thread, key, task };
}

/** Our open findings, then what others are waiting for. */
export async function agendaOf(
  standings: readonly Standing[],
  opened: OpenedPullRequest,
  board: Board,
  bench: Bench,
  options: FixOptions,
): Promise<Matter[]> {
  const threads = await readOpenThreads(board, options);
  const findings = standings.flatMap((standing) => findingIn(standing, threads, board) ?? []);
  const dismissed = new Set(standings.flatMap(({ state, thread }) => (state === "dismissed" ? [thread?.id] : [])));
  const requests: Matter[] = [];
  for (const open of threads.filter(({ thread }) => !dismissed.has(thread.id))) {
    const request = await requestIn(open, opened, board, bench);
    const beside = findings.filter(({ thread }) => thread === open.thread);
    // A remark under one of our findings needs no reply of its own, and no talk of a leaked secret goes to a fixer.
    const needless =
      beside.some(({ target }) => target.finding?.secret) ||
      (open.origin === "plumbline" && typeof request?.task === "object");
    if (request && !needless) requests.push(request);
  }
  const asked = new Set(requests.flatMap(({ task, thread }) => (task === "fix" ? [thread] : [])));
  return [...findings.filter(({ task, thread }) => task === "fix" || !asked.has(thread)), ...requests];
}
