import { assertCanPost } from "../../app/forge.ts";
import { loadPolicy } from "../../app/policy.ts";
import { postReview } from "../../app/post.ts";
import { reviewCase } from "../../app/review.ts";
import { digest } from "../../core/digest.ts";
import type { Review } from "../../core/review.ts";
import { setStatus } from "../../publish/apply.ts";
import { readStandings, type Standing } from "../../publish/standing.ts";
import { DAY_MS } from "../settings.ts";
import { latestReview, saveReview } from "../store/reviews.ts";
import { pullName } from "../store/schema.ts";
import { type Shortfall, withMeter } from "./metered-model.ts";
import { afterPost } from "./outcomes.ts";
import { backoff, begun, type Run, versionOf } from "./run.ts";

/** With the usual delay, the last of them is about a day after the first. */
const MAX_PARTIAL_RUNS = 8;

/** A review that has been posted. */
interface Delivered {
  readonly review: Review;
  readonly standings: readonly Standing[];
  readonly shortfalls: ReadonlySet<Shortfall>;
  readonly startedAt: number;
}

function dismissalsIn(standings: readonly Standing[]): string {
  return digest(standings.flatMap(({ state, record }) => (state === "dismissed" ? [record.id] : [])).sort());
}

/** When to run a partial review again, which pays only for the answers that are missing. */
function finishTime(run: Run, { review, shortfalls }: Delivered, runs: number): number | null {
  if (review.status !== "partial" || runs >= MAX_PARTIAL_RUNS) return null;
  const soon = Date.now() + backoff(run.settings, runs - 1);
  if (shortfalls.has("outage")) return soon;
  if (shortfalls.has("daily-budget")) return (Math.floor(Date.now() / DAY_MS) + 1) * DAY_MS;
  // A rule's own request may have failed. A limit that the operator set would only be met again.
  return review.reason?.includes("--max-") || runs > 2 ? null : soon;
}

/** Keeps a posted review. The pull request's row is written last, so that a crash before it repeats the run. */
async function recordReview(run: Run, delivered: Delivered): Promise<void> {
  const { db, pull, pullRequest, board } = run;
  const { review, standings, startedAt } = delivered;
  const latencyMs = Date.now() - startedAt;
  const title = await board.mask(pullRequest.title);
  await afterPost(run, await saveReview(db, { ...pullRequest, title }, review, latencyMs), standings);
  const runs = review.status === "partial" ? run.row().partial_runs + 1 : 0;
  await run.note({
    reviewed: versionOf(pullRequest),
    dismissals: dismissalsIn(standings),
    partial_runs: runs,
    finish_at: finishTime(run, delivered, runs),
  });
  const { status, verdict, reason, usage } = review;
  run.measure({ of: "review", status, usage });
  run.log.info(
    { pull: pullName(pull), head: pullRequest.head.sha, status, verdict, reason, ...usage, latencyMs },
    "Review posted",
  );
}

export async function reviewAndPost(run: Run): Promise<void> {
  const { pull, pullRequest, board, settings, host } = run;
  const startedAt = Date.now();
  await assertCanPost(board.forge, pullRequest.ref.repository);
  const isNew = ![versionOf(pullRequest), begun(pullRequest)].includes(run.row().reviewed ?? "");
  await run.note({ reviewed: begun(pullRequest), finish_at: null, ...(isNew && { partial_runs: 0 }) });
  await setStatus(board, pullRequest.head.sha, { state: "pending", description: "Reviewing", url: null });
  const opened = await run.open();
  const policy = await loadPolicy(opened.subject, settings.review, host);
  const { review, shortfalls } = await withMeter(run, async ({ open, shortfalls }) => ({
    review: await reviewCase({ subject: opened.subject, policy }, await open(), settings.review, host),
    shortfalls,
  }));
  await run.watch.confirm();
  const { findings, notices } = await postReview(review, opened, settings, host);
  for (const notice of notices) run.log.warn({ pull: pullName(pull) }, notice);
  await recordReview(run, { review, standings: findings, shortfalls, startedAt });
}

/** Posts the kept review again if a finding has been dismissed or taken up again since, so that the verdict follows. */
export async function recount(run: Run, force: boolean): Promise<void> {
  if (!force && dismissalsIn(await readStandings(run.board)) === run.row().dismissals) return;
  const stored = await latestReview(run.db, run.pull);
  if (stored?.review.change.head !== run.pullRequest.head.sha) return reviewAndPost(run);
  const { findings } = await postReview(stored.review, await run.open(), run.settings, run.host);
  await afterPost(run, stored, findings);
  await run.note({ dismissals: dismissalsIn(findings) });
}
