import { PlumblineError } from "../../core/error.ts";
import { ForgeError } from "../../core/forge.ts";
import type { FixReport } from "../../fix/report.ts";
import { shortSha } from "../../publish/comment-text.ts";
import { sayOnce } from "../../publish/notes.ts";
import { counted } from "../../report/coverage.ts";
import { isNamed } from "../filters.ts";
import { addFixRound, latestReview } from "../store/reviews.ts";
import { pullName } from "../store/schema.ts";
import { answer, type Order } from "./commands.ts";
import { causeOf } from "./giving-up.ts";
import { withMeter } from "./metered-model.ts";
import { begun, type Run, versionOf } from "./run.ts";

export function mayFix({ settings, pull }: Run): boolean {
  return isNamed(settings.fixRepos, pull.repository);
}

function summaryOf({ commit, outcomes, reason }: FixReport): string {
  const fixed = outcomes.filter(({ state }) => state === "fixed").length;
  if (commit) return `Pushed ${shortSha(commit)}, which fixes ${fixed} of ${counted(outcomes.length, "finding")}.`;
  return reason ?? (outcomes.length > 0 ? "Nothing was pushed. The threads say why." : "There is nothing to fix.");
}

async function fix(run: Run): Promise<FixReport> {
  const { db, pull, pullRequest, settings, host } = run;
  // Its own push moves the head. It looks for other people's pushes itself.
  run.watch.supersededWhen(null);
  const { fixPullRequest } = await import("../../app/fix-pull-request.ts");
  const stored = await latestReview(db, pull);
  const options = { ...settings.review, ...settings.fix, instance: settings.instance, review: stored?.review };
  const report = await withMeter(run, async ({ open }) =>
    fixPullRequest(await run.open(), { ...options, openModel: open }, host),
  );
  const { review: _, ...round } = report;
  if (stored && round.outcomes.length > 0) await addFixRound(db, stored.reviewId, round);
  // The pushed head is reviewed and recorded like any other, also where a filter would pass it over.
  if (round.commit)
    await run.note({ reviewed: begun({ ...pullRequest, head: { ...pullRequest.head, sha: round.commit } }) });
  const { delivery, commit, roundsUsed, stop, reason } = round;
  run.log.info({ pull: pullName(pull), delivery, commit, roundsUsed, stop, reason }, "Fix ended");
  return report;
}

/** Fixes each reviewed head once by itself, and again when asked. Tells whether it pushed. */
export async function fixIfDue(run: Run, orders: readonly Order[]): Promise<boolean> {
  const { pullRequest, board } = run;
  const version = versionOf(pullRequest);
  const reply = async (text: string): Promise<void> => {
    for (const order of orders) await answer(run, order, text);
  };
  if (!mayFix(run)) {
    await reply("Fixes are not turned on for this repository. The service's operator can name it in `--fix-repos`.");
    return false;
  }
  const { reviewed, fixed, finish_at } = run.row();
  const unasked = reviewed === version && fixed !== version && finish_at === null && !pullRequest.fork;
  if (orders.length === 0 && !unasked) return false;
  let report: FixReport | undefined;
  try {
    report = await fix(run);
    // Someone pushed meanwhile. Their push has a job, which finds the commands still open.
    if (report.delivery === "head-moved") return false;
    await reply(summaryOf(report));
  } catch (error) {
    // A missing agent or sandbox is no reason to take back the review.
    if (!(error instanceof PlumblineError) || error instanceof ForgeError) throw error;
    run.log.error({ pull: pullName(run.pull), error: await run.describe(error) }, "Could not fix");
    const text = `**Plumbline could not make a fix.**\n\n${causeOf(error)}`;
    await (orders.length > 0 ? reply(text) : sayOnce(board, { key: "fix-failed", text }));
  }
  await run.note({ fixed: version });
  return Boolean(report?.commit);
}
