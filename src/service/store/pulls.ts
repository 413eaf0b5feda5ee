import { PULL_COLUMNS, type Pull, type PullRow, pullOf } from "./schema.ts";
import type { Database } from "./store.ts";

export type PullChanges = Partial<Omit<PullRow, keyof Pull | "created_at" | "updated_at">>;

export function findPull(db: Database, pull: Pull): Promise<PullRow | undefined> {
  return db
    .selectFrom("pulls")
    .selectAll()
    .where((eb) => eb.and(pullOf(pull)))
    .executeTakeFirst();
}

/** Sets only the fields given, since a sweep and a run may write the same row. Makes the row if need be. */
export function updatePull(db: Database, pull: Pull, changes: PullChanges): Promise<PullRow> {
  const set = { ...changes, updated_at: Date.now() };
  return db
    .insertInto("pulls")
    .values({ ...pullOf(pull), open: 1, partial_runs: 0, commands: "[]", created_at: set.updated_at, ...set })
    .onConflict((conflict) => conflict.columns(PULL_COLUMNS).doUpdateSet(set))
    .returningAll()
    .executeTakeFirstOrThrow();
}
