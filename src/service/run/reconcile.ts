import { openBoard } from "../../app/post.ts";
import { loadPullRequest, type OpenedPullRequest } from "../../app/pull-request.ts";
import type { Forge } from "../../core/forge.ts";
import { setStatus } from "../../publish/apply.ts";
import { shortSha } from "../../publish/comment-text.ts";
import { readStandings } from "../../publish/standing.ts";
import { filteredOut } from "../filters.ts";
import type { Job } from "../queue/queue.ts";
import { findPull, updatePull } from "../store/pulls.ts";
import { pullName, pullOf } from "../store/schema.ts";
import { mirrorFolder } from "../worker/housekeeping.ts";
import { isSuperseded, type Watch } from "../worker/watch.ts";
import type { Worker } from "../worker/worker.ts";
import { answer, type Order, pendingOrders } from "./commands.ts";
import { explanation } from "./explaining.ts";
import { fixIfDue, mayFix } from "./fixing.ts";
import { retractGaveUp } from "./giving-up.ts";
import { afterClose } from "./outcomes.ts";
import { recount, reviewAndPost } from "./reviewing.ts";
import { begun, type Run, versionOf } from "./run.ts";

async function startRun(job: Job, forge: Forge, worker: Worker, watch: Watch): Promise<Run> {
  const { store, settings, log, measure, describe } = worker;
  const { db } = store;
  const pull = pullOf(job);
  const host = { ...worker.host, signal: watch.signal };
  const pullRequest = await forge.pullRequest(pull);
  const board = await openBoard(forge, pullRequest.ref, settings, host);
  let row = (await findPull(db, pull)) ?? (await updatePull(db, pull, {}));
  const load: Run["load"] = (which) => loadPullRequest(forge, which, { mirrorDir: mirrorFolder(settings) }, host);
  let opened: Promise<OpenedPullRequest> | undefined;
  return {
    ...{ db, settings, log, measure, describe, pull, pullRequest, board, host, watch, load },
    open: () => (opened ??= load(pullRequest)),
    row: () => row,
    async note(changes) {
      row = await updatePull(db, pull, changes);
    },
  };
}

async function replyTo(run: Run, order: Order): Promise<string> {
  if (order.verb === "explain") return explanation(run, order);
  if (order.verb === "review") return `Reviewed ${shortSha(run.pullRequest.head.sha)}. The summary is up to date.`;
  const dismissed = (await readStandings(run.board)).filter(({ dismissal }) => dismissal?.url === order.comment.url);
  if (dismissed.length > 0) return dismissed.map(({ record }) => `Dismissed: ${record.title}`).join("\n\n");
  return "Nothing new was dismissed. Reply in a finding's thread, or comment `@plumbline dismiss ID REASON`.";
}

function reviewIsDue({ pullRequest, row, settings, log, pull }: Run): boolean {
  const { reviewed, finish_at } = row();
  if (reviewed === versionOf(pullRequest)) return finish_at !== null && finish_at <= Date.now();
  const filter = reviewed === begun(pullRequest) ? null : filteredOut(pullRequest, settings.filters);
  if (filter) log.info({ pull: pullName(pull), filter }, "Not reviewed");
  return filter === null;
}

/** Tells whether it pushed a fix. */
async function bringUpToDate(run: Run): Promise<boolean> {
  const { board, pullRequest } = run;
  const comments = await board.forge.comments(board.id);
  const orders = await pendingOrders(run, comments);
  const ordered = (verb: Order["verb"]): Order[] => orders.filter((order) => order.verb === verb);
  const isReviewed = run.row().reviewed === versionOf(pullRequest);
  const isAsked = ordered("review").length > 0 || (!isReviewed && mayFix(run) && ordered("fix").length > 0);

  if (isAsked || reviewIsDue(run)) await reviewAndPost(run);
  else if (isReviewed) await recount(run, ordered("dismiss").length > 0);
  for (const order of orders) if (order.verb !== "fix") await answer(run, order, await replyTo(run, order));
  const pushed = await fixIfDue(run, ordered("fix"));
  await retractGaveUp(board, comments);
  return pushed;
}

/**
 * Compares a pull request with what has been done for it, and does what is missing. Every step can be repeated, so a
 * run that is cut short anywhere is finished by the next. Gives the time at which to look again, if there is one.
 */
export async function reconcile(job: Job, forge: Forge, worker: Worker, watch: Watch): Promise<number | null> {
  const run = await startRun(job, forge, worker, watch);
  const { pullRequest, board, settings } = run;
  if (pullRequest.state !== "open") {
    if (run.row().open) await afterClose(run);
    await run.note({ open: 0, swept: null });
    return null;
  }
  if (!run.row().open) await run.note({ open: 1 });
  watch.supersededWhen(async () => {
    const now = await forge.pullRequest(board.id);
    return now.state !== "open" || versionOf(now) !== versionOf(pullRequest);
  });
  try {
    if (await bringUpToDate(run)) return Date.now();
  } catch (error) {
    if (isSuperseded(error) && run.row().reviewed === begun(pullRequest)) {
      const status = { state: "error", description: "Superseded before the review ended", url: null } as const;
      await setStatus(board, pullRequest.head.sha, status);
    }
    throw error;
  }
  // GitLab can announce a push before its API shows it.
  if (job.head !== null && job.head !== pullRequest.head.sha) return Date.now() + settings.retryDelayMs;
  const { reviewed, finish_at } = run.row();
  return reviewed === versionOf(pullRequest) ? finish_at : null;
}
