import type { Kysely } from "kysely";
import { pullTable, required } from "./columns.ts";

export async function up(db: Kysely<unknown>): Promise<void> {
  await pullTable(db, "reviews")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("url", "text", required)
    .addColumn("title", "text", required)
    .addColumn("head", "text", required)
    .addColumn("status", "text", required)
    .addColumn("verdict", "text", required)
    .addColumn("prompt_tokens", "bigint", required)
    .addColumn("reply_tokens", "bigint", required)
    .addColumn("latency_ms", "bigint", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("fix_rounds", "text", required)
    .addColumn("report", "text", required)
    .execute();
  const byPull = ["forge", "repository", "number", "created_at"];
  await db.schema.createIndex("reviews_by_pull").on("reviews").columns(byPull).execute();
  await db.schema.createIndex("reviews_by_time").on("reviews").column("created_at").execute();

  await pullTable(db, "findings")
    .addColumn("id", "text", required)
    .addColumn("review_id", "text", required)
    .addColumn("source", "text", required)
    .addColumn("rule", "text")
    .addColumn("priority", "text", required)
    .addColumn("category", "text", required)
    .addColumn("path", "text")
    .addColumn("line", "integer")
    .addColumn("title", "text", required)
    .addColumn("quote", "text")
    .addColumn("shadow", "integer", required)
    .addColumn("outcome", "text", required)
    .addColumn("reason", "text")
    .addColumn("thumbs_up", "integer", required)
    .addColumn("thumbs_down", "integer", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("updated_at", "bigint", required)
    .addPrimaryKeyConstraint("findings_key", ["forge", "repository", "number", "id"])
    .execute();

  await db.schema
    .createTable("token_use")
    .addColumn("forge", "text", required)
    .addColumn("repository", "text", required)
    .addColumn("day", "text", required)
    .addColumn("tokens", "bigint", required)
    .addPrimaryKeyConstraint("token_use_key", ["forge", "repository", "day"])
    .execute();
}
