import { type Account, type Comment, type Forge, failedAs, type PullRequestId, sameAccount } from "../core/forge.ts";
import { pause } from "../core/pause.ts";
import { type Marker, markerIn } from "../report/marker.ts";

/** One pull request, as one instance of Plumbline writes on it. */
export interface Board {
  readonly forge: Forge;
  readonly id: PullRequestId;
  readonly instance: string;
  readonly self: Account;
  /** Masks the secrets in a text. */
  readonly mask: (text: string) => Promise<string>;
  readonly signal: AbortSignal;
}

const ATTEMPTS = 3;
const PAUSE_MS = 300;

/**
 * Whether any instance of Plumbline wrote it. The account alone does not tell: on a laptop the token is a person's,
 * who also comments by hand.
 */
export function byPlumbline(board: Board, comment: Comment): boolean {
  return sameAccount(comment.author, board.self) && markerIn(comment.body) !== null;
}

/** Tells who has write access, asking the forge once about each. */
export function writersOn({ forge, id }: Board): (account: Account) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();
  return ({ login }) => answers.getOrInsertComputed(login, () => forge.canWrite(id.repository, login));
}

/** The data in a comment's marker, if this instance wrote it and it is of that kind. */
export function ownData(board: Board, comment: Comment, kind: Marker["kind"]): unknown {
  const marker = sameAccount(comment.author, board.self) ? markerIn(comment.body) : null;
  return marker?.instance === board.instance && marker.kind === kind ? marker.data : undefined;
}

/**
 * Makes a write that may be stored although it reports failure. It is sent again only if `readBack` finds nothing;
 * a write that is harmless to repeat needs none.
 */
export async function written<Result>(
  board: Board,
  send: () => Promise<Result>,
  readBack?: () => Promise<Result | undefined>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (!failedAs(error, "uncertain")) throw error;
      // The write may still be under way behind the proxy that gave up on it.
      await pause(PAUSE_MS * attempt, board.signal);
      const stored = await readBack?.();
      if (stored !== undefined) return stored;
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

/** Creates the comment, or edits `existing` if its text differs. `isIt` knows it again after an unclear failure. */
export async function upsertComment(
  board: Board,
  existing: Comment | undefined,
  body: string,
  isIt: (comment: Comment) => boolean,
): Promise<Comment> {
  const { forge, id } = board;
  if (existing === undefined) {
    const readBack = async (): Promise<Comment | undefined> => (await forge.comments(id)).find(isIt);
    return written(board, () => forge.comment(id, body), readBack);
  }
  if (existing.body.replaceAll("\r", "").trim() !== body) {
    await written(board, () => forge.editComment(id, existing.id, body));
  }
  return { ...existing, body };
}
