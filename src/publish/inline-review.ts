import { failedAs, type InlineComment } from "../core/forge.ts";
import { wordingFor } from "../report/wording.ts";
import { type Board, written } from "./board.ts";
import { reviewText } from "./comment-text.ts";
import { type Home, homesIn } from "./history.ts";
import type { Entry, Situation } from "./plan.ts";
import { keyOf } from "./record.ts";

/** How many refused reviews to spend on finding out which anchors the forge will not take. */
const MOST_REFUSALS = 8;

/**
 * Posts the new comments as one review, and gives the entries with the comments that the forge really stored.
 * `failed` is told of a failure that is not about an anchor; the findings without a comment then go to the summary.
 */
export async function postComments(
  board: Board,
  entries: readonly Entry[],
  { head, review }: Situation,
  failed: (error: unknown) => void,
): Promise<Entry[]> {
  const { forge, id, instance } = board;
  const homes = new Map<Entry, Home>();
  const before = new Set(entries.map(({ home }) => home?.comment.id));
  const missing = (batch: readonly Entry[]): Entry[] => batch.filter((entry) => entry.create && !homes.has(entry));

  async function readBack(): Promise<void> {
    const stored = homesIn(board, await forge.threads(id)).filter(({ home }) => !before.has(home.comment.id));
    for (const entry of missing(entries)) {
      const found = stored.find(({ record }) => keyOf(record) === keyOf(entry.record));
      if (found) homes.set(entry, found.home);
    }
  }

  let refusals = 0;
  async function send(batch: readonly Entry[]): Promise<void> {
    const post = async (): Promise<true> => {
      const comments = missing(batch).map(({ create }) => create as InlineComment);
      const body = reviewText(comments.length, head, { words: wordingFor(review.language), instance });
      await forge.review(id, { commit: head, body, comments });
      await readBack();
      return true;
    };
    if (missing(batch).length === 0 || refusals >= MOST_REFUSALS) return;
    try {
      await written(board, post, () => readBack().then(() => missing(batch).length === 0 || undefined));
    } catch (error) {
      if (!failedAs(error, "bad-anchor")) throw error;
      refusals++;
      await readBack();
      const rest = missing(batch);
      // If some were stored, the forge judged each on its own, and the rest are the bad ones.
      if (rest.length < batch.length || rest.length === 1) return;
      await send(rest.slice(0, rest.length >> 1));
      await send(rest.slice(rest.length >> 1));
    }
  }

  let unplaced = true;
  try {
    await send(missing(entries));
  } catch (error) {
    unplaced = false;
    failed(error);
    await readBack();
  }
  return entries.map((entry) => {
    const home = homes.get(entry);
    if (home) return { ...entry, home };
    return entry.create && unplaced ? { ...entry, record: { ...entry.record, unplaced } } : entry;
  });
}
