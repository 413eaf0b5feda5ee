import { randomUUID } from "node:crypto";
import type { PullRequest } from "../../core/forge.ts";
import type { Review } from "../../core/review.ts";
import type { FixReport } from "../../fix/report.ts";
import { type Pull, pullOf } from "./schema.ts";
import type { Database } from "./store.ts";

export interface StoredReview {
  readonly reviewId: string;
  readonly review: Review;
}

export async function saveReview(
  db: Database,
  { ref, title }: Pick<PullRequest, "ref" | "title">,
  review: Review,
  latencyMs: number,
): Promise<StoredReview> {
  const id = randomUUID();
  await db
    .insertInto("reviews")
    .values({
      ...pullOf(ref),
      id,
      url: ref.url,
      title,
      head: review.change.head ?? "",
      status: review.status,
      verdict: review.verdict,
      report: JSON.stringify(review),
      fix_rounds: "[]",
      prompt_tokens: review.usage.promptTokens,
      reply_tokens: review.usage.replyTokens,
      latency_ms: Math.round(latencyMs),
      created_at: Date.now(),
    })
    .execute();
  return { reviewId: id, review };
}

export async function latestReview(db: Database, pull: Pull): Promise<StoredReview | null> {
  const row = await db
    .selectFrom("reviews")
    .select(["id", "report"])
    .where((eb) => eb.and(pullOf(pull)))
    .orderBy("created_at", "desc")
    .limit(1)
    .executeTakeFirst();
  return row ? { reviewId: row.id, review: JSON.parse(row.report) } : null;
}

/** Only the run that holds the pull request writes its reviews, so nothing comes between the read and the write. */
export async function addFixRound(db: Database, reviewId: string, round: Omit<FixReport, "review">): Promise<void> {
  const row = await db.selectFrom("reviews").select("fix_rounds").where("id", "=", reviewId).executeTakeFirst();
  const rounds = JSON.stringify([...JSON.parse(row?.fix_rounds ?? "[]"), round]);
  await db.updateTable("reviews").set({ fix_rounds: rounds }).where("id", "=", reviewId).execute();
}
