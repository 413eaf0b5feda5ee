import { setImmediate as breathe } from "node:timers/promises";
import { sql } from "kysely";
import { type Advice, adviceFor, SIGNALS, type Tally, tallyOf } from "../learning/acceptance.ts";
import { DAY_MS } from "../settings.ts";
import type { FindingRow } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import { dayOf } from "../store/token-use.ts";

// SQLite answers on the thread that takes webhooks. So totals are read from indexes alone, a day or a repository at a
// time, and other requests get a turn in between.

export interface Period {
  /** Empty for all of them. */
  readonly repository: string;
  readonly days: number;
}

export interface Bucket {
  readonly start: number;
  readonly reviews: number;
  readonly promptTokens: number;
  readonly replyTokens: number;
  /** Those of fixes, explanations, drafted rules, and reviews that were not posted. */
  readonly otherTokens: number;
  readonly median: number | null;
  readonly slow: number | null;
  /** Of the findings that were first posted in it. */
  readonly tally: Tally;
}

export const RULE_KEY = ["repository", "forge", "source", "rule", "shadow"] as const;
export type RuleKey = Pick<FindingRow, (typeof RULE_KEY)[number]>;

export interface RuleTotal extends RuleKey {
  readonly tally: Tally;
  /** Null once the rule has findings in the other mode that are newer. */
  readonly advice: Advice | null;
}

const MOST_BUCKETS = 30;

export function startOf(days: number): number {
  return (Math.floor(Date.now() / DAY_MS) + 1 - days) * DAY_MS;
}

export function daysInBucket(days: number): number {
  return Math.ceil(days / MOST_BUCKETS);
}

export function only(repository: string): { repository?: string } {
  return repository ? { repository } : {};
}

export async function repositoriesIn(db: Database): Promise<string[]> {
  const rows = await db.selectFrom("reviews").select("repository").distinct().orderBy("repository").execute();
  return rows.map(({ repository }) => repository);
}

async function bucketOf(db: Database, repository: string, start: number, end: number): Promise<Bucket> {
  // Joined to nothing, the column cannot lead the planner to an index that reads all of a repository for each bucket.
  const named = repository ? sql`and repository || '' = ${repository}` : sql``;
  const within = sql<boolean>`created_at >= ${start} and created_at < ${end} ${named}`;
  const reviews = db.selectFrom("reviews").where(within);
  const { count, prompt, reply } = await reviews
    .select(({ fn }) => [
      fn.countAll<number>().as("count"),
      fn.sum<number | null>("prompt_tokens").as("prompt"),
      fn.sum<number | null>("reply_tokens").as("reply"),
    ])
    .executeTakeFirstOrThrow();
  const latencyAt = async (share: number): Promise<number | null> => {
    if (count === 0) return null;
    const ranked = reviews.select("latency_ms").orderBy("latency_ms", "desc").limit(1);
    return (await ranked.offset(count - Math.ceil(count * share)).executeTakeFirst())?.latency_ms ?? null;
  };
  const [median, slow] = [await latencyAt(0.5), await latencyAt(0.95)];
  await breathe();
  const groups = await db
    .selectFrom("findings")
    .select(({ fn }) => [...SIGNALS, fn.countAll<number>().as("count")])
    .where(within)
    .groupBy(SIGNALS)
    .execute();
  const tally = tallyOf(groups.filter(({ shadow }) => !shadow));
  const { charged } = await db
    .selectFrom("token_use")
    .select(({ fn }) => fn.sum<number | null>("tokens").as("charged"))
    .where((eb) => eb.and(only(repository)))
    .where("day", ">=", dayOf(start))
    .where("day", "<", dayOf(end))
    .executeTakeFirstOrThrow();
  const [promptTokens, replyTokens] = [prompt ?? 0, reply ?? 0];
  const otherTokens = Math.max(0, (charged ?? 0) - promptTokens - replyTokens);
  return { start, reviews: count, promptTokens, replyTokens, otherTokens, median, slow, tally };
}

export async function trendOf(db: Database, { repository, days }: Period): Promise<Bucket[]> {
  const [first, width] = [startOf(days), daysInBucket(days) * DAY_MS];
  const buckets: Bucket[] = [];
  for (let start = first; start < first + days * DAY_MS; start += width) {
    buckets.push(await bucketOf(db, repository, start, start + width));
  }
  return buckets;
}

export async function ruleTotals(db: Database, { repository, days }: Period): Promise<RuleTotal[]> {
  const columns = ["repository", "forge", "source", "rule", ...SIGNALS] as const;
  await breathe();
  const groups = await db
    .selectFrom("findings")
    .select(({ fn }) => [...columns, fn.countAll<number>().as("count"), fn.max("created_at").as("latest")])
    .where("repository", "=", repository)
    .where("created_at", ">=", startOf(days))
    .groupBy(columns)
    .execute();
  const byRule = Map.groupBy(groups, ({ forge, source, rule }) => JSON.stringify([forge, source, rule]));
  return [...byRule.values()].flatMap((both) => {
    const { forge, source, rule, shadow: mode } = both.reduce((a, b) => (b.latest > a.latest ? b : a));
    return [...Map.groupBy(both, ({ shadow }) => shadow)].map(([shadow, own]) => {
      const tally = tallyOf(own);
      const advice = shadow === mode ? adviceFor(tally, shadow === 1) : null;
      return { repository, forge, source, rule, shadow, tally, advice };
    });
  });
}
