import type { Kysely } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema.alterTable("pulls").addColumn("writing_at", "bigint").execute();
}
