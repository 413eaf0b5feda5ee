import type { Kysely } from "kysely";
import { required } from "./columns.ts";

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const column of ["side", "head", "url", "dismissed_by", "label"]) {
    await db.schema.alterTable("findings").addColumn(column, "text").execute();
  }
  await db.schema.alterTable("pulls").addColumn("polled_at", "bigint").execute();

  await db.schema
    .createTable("proposals")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("forge", "text", required)
    .addColumn("repository", "text", required)
    .addColumn("state", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("updated_at", "bigint", required)
    .addColumn("branch", "text", required)
    .addColumn("base", "text", required)
    .addColumn("patch", "text", required)
    .addColumn("draft", "text", required)
    .execute();

  // Those with many columns hold all that the dashboard's totals read, so that no row has to be fetched.
  const signals = ["shadow", "outcome", "label", "thumbs_up", "thumbs_down"];
  const costs = ["prompt_tokens", "reply_tokens", "latency_ms"];
  const indexes: readonly (readonly [string, string, string[]])[] = [
    ["findings_tally", "findings", ["repository", "forge", "source", "rule", ...signals, "created_at"]],
    ["findings_trend", "findings", ["created_at", "repository", ...signals]],
    ["reviews_trend", "reviews", ["created_at", "repository", ...costs]],
    ["reviews_by_repository", "reviews", ["repository", "created_at"]],
    ["proposals_by_state", "proposals", ["state", "repository", "created_at"]],
  ];
  for (const [name, table, columns] of indexes) await db.schema.createIndex(name).on(table).columns(columns).execute();
}
