import type { Comment, Thread } from "../../core/forge.ts";
import { byPlumbline, writersOn } from "../../publish/board.ts";
import { commandIn } from "../../publish/command.ts";
import { replyOnce, sayOnce } from "../../publish/notes.ts";
import { DAY_MS } from "../settings.ts";
import { pullName } from "../store/schema.ts";
import { VERBS, type Verb } from "../verbs.ts";
import type { Run } from "./run.ts";

export interface Order {
  readonly verb: Verb;
  /** Never read as a setting. */
  readonly argument: string;
  readonly comment: Comment;
  readonly thread: Thread | null;
}

/** Another bot with write access may answer each of our replies with a command. */
const MOST_AN_HOUR = 50;
const HOUR_MS = 3_600_000;
const REFUSALS = {
  refused: "Plumbline takes commands only from people with write access.",
  "too-many": `Plumbline answers ${MOST_AN_HOUR} commands an hour on a pull request. Dismissals still count; give any other again later.`,
};

/** GitHub numbers inline comments apart from the others. */
function keyOf({ comment, thread }: Order): string {
  return `${thread ? "thread-command" : "command"}:${comment.id}`;
}

function timeOf({ comment }: Order): number {
  return Date.parse(comment.createdAt);
}

function doneIn(run: Run): string[] {
  return JSON.parse(run.row().commands);
}

function markDone(run: Run, order: Order): Promise<void> {
  return run.note({ commands: JSON.stringify([...doneIn(run), keyOf(order)]) });
}

/** Replies where the command was given, which ends it. */
export async function answer(run: Run, order: Order, text: string): Promise<void> {
  const note = { key: keyOf(order), text };
  await (order.thread ? replyOnce(run.board, order.thread, note) : sayOnce(run.board, note));
  await markDone(run, order);
  run.log.info({ pull: pullName(run.pull), command: order.verb, by: order.comment.author.login }, "Command answered");
}

/**
 * The commands that are still to be carried out, oldest first. They are read from the forge, not from a webhook, so
 * none is lost with a delivery, and the author's permission is the forge's word.
 */
export async function pendingOrders(run: Run, comments: readonly Comment[]): Promise<Order[]> {
  const { board } = run;
  const { forge, id } = board;
  const inThreads = (await forge.threads(id)).flatMap((thread) =>
    thread.comments.map((comment) => ({ comment, thread })),
  );
  const since = new Date(run.row().created_at - DAY_MS).toISOString();
  const done = new Set(doneIn(run));
  const orders = [...comments.map((comment) => ({ comment, thread: null })), ...inThreads]
    .filter(({ comment }) => comment.createdAt >= since && !byPlumbline(board, comment))
    .flatMap(({ comment, thread }): Order[] => {
      const command = commandIn(comment.body, board.self);
      const verb = VERBS.find((each) => each === command?.verb);
      return command && verb ? [{ ...command, verb, comment, thread }] : [];
    })
    .sort((a, b) => timeOf(a) - timeOf(b));

  const pending = orders.filter((order) => !done.has(keyOf(order)));
  if (pending.length === 0) return [];
  const canWrite = writersOn(board);
  const byWriters: Order[] = [];
  for (const order of orders) if (await canWrite(order.comment.author)) byWriters.push(order);
  const allowed = byWriters.filter((order, index) => {
    const earlier = byWriters[index - MOST_AN_HOUR];
    return !done.has(keyOf(order)) && (!earlier || timeOf(order) - timeOf(earlier) > HOUR_MS);
  });
  const refused = pending.filter((order) => !allowed.includes(order));
  // Said once for the pull request, so that nobody can make us fill it.
  for (const key of new Set(refused.map((order) => (byWriters.includes(order) ? "too-many" : "refused"))))
    await sayOnce(board, { key, text: REFUSALS[key] });
  if (refused.length > 0) await run.note({ commands: JSON.stringify([...done, ...refused.map(keyOf)]) });
  return allowed;
}
