import type { Comment, Thread } from "../../core/forge.ts";
import { byPlumbline } from "../../publish/board.ts";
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

/** GitHub numbers inline comments apart from the others. */
function keyOf({ comment, thread }: Order): string {
  return `${thread ? "thread-command" : "command"}:${comment.id}`;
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
    .filter((order) => !done.has(keyOf(order)))
    .sort((a, b) => a.comment.createdAt.localeCompare(b.comment.createdAt));

  const writers = new Map<string, boolean>();
  const allowed: Order[] = [];
  for (const order of orders) {
    const { login } = order.comment.author;
    if (!writers.has(login)) writers.set(login, await forge.canWrite(id.repository, login));
    if (writers.get(login)) allowed.push(order);
  }
  const refused = orders.filter((order) => !allowed.includes(order));
  if (refused.length > 0) {
    // Said once for the pull request, so that strangers cannot make us fill it.
    await sayOnce(board, { key: "refused", text: "Plumbline takes commands only from people with write access." });
    await run.note({ commands: JSON.stringify([...done, ...refused.map(keyOf)]) });
  }
  return allowed;
}
