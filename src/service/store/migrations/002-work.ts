import { type Kysely, SqliteAdapter, sql } from "kysely";
import { pullTable, required } from "./columns.ts";

export async function up(db: Kysely<unknown>): Promise<void> {
  await pullTable(db, "pulls")
    .addColumn("open", "integer", required)
    .addColumn("swept", "text")
    .addColumn("reviewed", "text")
    .addColumn("finish_at", "bigint")
    .addColumn("partial_runs", "integer", required)
    .addColumn("fixed", "text")
    .addColumn("dismissals", "text")
    .addColumn("commands", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("updated_at", "bigint", required)
    .addPrimaryKeyConstraint("pulls_key", ["forge", "repository", "number"])
    .execute();
  await db.schema
    .createTable("deliveries")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("created_at", "bigint", required)
    .execute();
  await db.schema.createIndex("deliveries_by_time").on("deliveries").column("created_at").execute();
  await db.schema
    .createTable("marks")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("at", "bigint", required)
    .execute();
  if (!(db.getExecutor().adapter instanceof SqliteAdapter)) return;

  // A pull request has at most one job in each state.
  await pullTable(db, "jobs")
    .addColumn("id", "text", required)
    .addColumn("state", "text", required)
    .addColumn("head", "text")
    .addColumn("failures", "integer", required)
    .addColumn("error", "text")
    .addColumn("run_at", "bigint", required)
    .addPrimaryKeyConstraint("jobs_key", ["forge", "repository", "number", "state"])
    .modifyEnd(sql`without rowid`)
    .execute();
  await db.schema.createIndex("jobs_by_time").on("jobs").columns(["state", "run_at"]).execute();
}
