import type { Forge } from "../../core/forge.ts";
import { findPull, updatePull } from "../store/pulls.ts";
import type { Pull } from "../store/schema.ts";
import type { Database } from "../store/store.ts";

// A forge goes on storing a comment after its sender has died. A run that looked for it too soon would post it again.

/** The forge, with each new comment noted in the database until it has been answered. */
export function notingWrites(forge: Forge, db: Database, pull: Pull): Forge {
  const noted =
    <Args extends unknown[], Result>(write: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      await updatePull(db, pull, { writing_at: Date.now() });
      const result = await write(...args);
      await updatePull(db, pull, { writing_at: null });
      return result;
    };
  return { ...forge, comment: noted(forge.comment), review: noted(forge.review), reply: noted(forge.reply) };
}

/** When a comment that was sent and never answered will have been stored, if ever. Null once that time has passed. */
export async function writesSettleAt(db: Database, pull: Pull, waitMs: number): Promise<number | null> {
  const sentAt = (await findPull(db, pull))?.writing_at;
  return sentAt && sentAt + waitMs > Date.now() ? sentAt + waitMs : null;
}
