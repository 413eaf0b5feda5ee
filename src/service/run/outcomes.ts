import { failedAs } from "../../core/forge.ts";
import type { Standing } from "../../publish/standing.ts";
import { learnFromClose, learnFromPost } from "../learning/hooks.ts";
import { latestReview, type StoredReview } from "../store/reviews.ts";
import { pullName } from "../store/schema.ts";
import { withMeter } from "./metered-model.ts";
import type { Run } from "./run.ts";

/** A lesson that is lost must not fail a review that has been posted. */
async function logged(run: Run, error: unknown): Promise<void> {
  run.host.signal.throwIfAborted();
  run.log.warn({ pull: pullName(run.pull), error: await run.describe(error) }, "Could not learn from the pull request");
}

export async function afterPost(run: Run, stored: StoredReview, standings: readonly Standing[]): Promise<void> {
  const posted = { ...stored, standings, opened: await run.open() };
  await learnFromPost(run, posted).catch((error: unknown) => logged(run, error));
}

export async function afterClose(run: Run): Promise<void> {
  const { db, pull, board, pullRequest, load } = run;
  if (!(await latestReview(db, pull))) return;
  await withMeter(run, async (meter) =>
    learnFromClose(run, { board, pullRequest, open: load, model: await meter.open() }),
  ).catch((error: unknown) => {
    // There will be no later run to make up for this one, so an outage is waited out.
    if (failedAs(error, "unavailable", "rate-limited")) throw error;
    return logged(run, error);
  });
}
