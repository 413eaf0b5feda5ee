import type { Comment, Thread } from "../core/forge.ts";
import { withMarker } from "../report/marker.ts";
import { markdownOf, masked, prose } from "../report/sanitise.ts";
import { type Board, ownData, upsertComment, written } from "./board.ts";

/** Escaping can lengthen a text several times, and the result must fit every forge's limit. */
const LONGEST_NOTE = 10_000;

export interface Note {
  /** Names what is said, such as `fixed:SHA`. A key is said once. */
  readonly key: string;
  /** Markdown from anyone: it is masked and sanitised. A bare commit SHA still becomes a link. */
  readonly text: string;
  /** A little JSON to keep in the marker. It is public, and is not masked. */
  readonly state?: unknown;
}

async function bodyOf(board: Board, { key, text, state }: Note): Promise<string> {
  const marker = { instance: board.instance, kind: "note", data: { key, state } } as const;
  return withMarker(marker, markdownOf(prose(await masked(text, board.mask), LONGEST_NOTE)));
}

/** The key and state of a comment that `say`, `sayOnce` or `replyOnce` of this instance wrote. */
export function noteIn(board: Board, comment: Comment): Omit<Note, "text"> | null {
  const data = ownData(board, comment, "note") as Partial<Note> | null | undefined;
  return typeof data?.key === "string" ? { key: data.key, state: data.state } : null;
}

function keyed(board: Board, key: string): (comment: Comment) => boolean {
  return (comment) => noteIn(board, comment)?.key === key;
}

export async function findNote(board: Board, key: string): Promise<Comment | undefined> {
  return (await board.forge.comments(board.id)).find(keyed(board, key));
}

/** Keeps one comment for the key, and edits it in place when the text or state differs. */
export async function say(board: Board, note: Note): Promise<Comment> {
  return upsertComment(board, await findNote(board, note.key), await bodyOf(board, note), keyed(board, note.key));
}

/** Comments unless the key has been said. Tells whether it did. */
export async function sayOnce(board: Board, note: Note): Promise<boolean> {
  if (await findNote(board, note.key)) return false;
  await upsertComment(board, undefined, await bodyOf(board, note), keyed(board, note.key));
  return true;
}

/** Replies unless the key has been said in that thread, however old the `thread` given. Tells whether it did. */
export async function replyOnce(board: Board, thread: Thread, note: Note): Promise<boolean> {
  const { forge, id } = board;
  const key = `${thread.comments[0].id}:${note.key}`;
  // Every thread is searched, because a forge without replies may file ours as a thread of its own.
  const stored = async (): Promise<true | undefined> =>
    (await forge.threads(id)).some(({ comments }) => comments.some(keyed(board, key))) || undefined;
  if (await stored()) return false;
  const body = await bodyOf(board, { ...note, key });
  return written(board, () => forge.reply(id, thread, body).then(() => true), stored);
}
