import type { Database } from "./store.ts";

/** When this was first called for the name. */
export async function firstTime(db: Database, name: string): Promise<number> {
  const read = db.selectFrom("marks").select("at").where("name", "=", name);
  const known = await read.executeTakeFirst();
  if (known) return known.at;
  const mark = db.insertInto("marks").values({ name, at: Date.now() });
  await mark.onConflict((conflict) => conflict.doNothing()).execute();
  return (await read.executeTakeFirstOrThrow()).at;
}

/** True for one caller in each period, however many processes ask. */
export async function takeTurn(db: Database, name: string, periodMs: number): Promise<boolean> {
  const at = Date.now();
  const taken = await db
    .insertInto("marks")
    .values({ name, at })
    .onConflict((conflict) =>
      conflict
        .column("name")
        .doUpdateSet({ at })
        .where("marks.at", "<=", at - periodMs),
    )
    .returning("at")
    .executeTakeFirst();
  return taken !== undefined;
}
