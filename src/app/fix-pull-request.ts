import { rangeSubject } from "../adapters/git/commits.ts";
import { openDrafts } from "../adapters/git/drafts.ts";
import type { Repository } from "../adapters/git/repository.ts";
import { withScratch } from "../adapters/scratch.ts";
import { fallback } from "../core/forge.ts";
import type { Host } from "../core/host.ts";
import type { Review } from "../core/review.ts";
import type { Stage } from "../fix/bench.ts";
import { roundsAt } from "../fix/commit-message.ts";
import { answerQuestion } from "../fix/proposal.ts";
import { type FixReport, outcomeOf, undelivered } from "../fix/report.ts";
import type { Board } from "../publish/board.ts";
import { withoutDismissed } from "../publish/standing.ts";
import { agendaOf, type Matter } from "./fix-agenda.ts";
import { openFixer, openModels } from "./fix-agents.ts";
import { openBench } from "./fix-bench.ts";
import type { Checker } from "./fix-checks.ts";
import { waitForCi } from "./fix-ci.ts";
import { afterPush, commitsOf, pushFix, pushObstacle } from "./fix-commits.ts";
import { FIX_DEFAULTS, type FixOptions } from "./fix-options.ts";
import { handOver, replyFromCommits, replyToRest, streakOf } from "./fix-replies.ts";
import { assertCanPost } from "./forge.ts";
import { loadPolicy } from "./policy.ts";
import { openBoard, type PostOptions, postReview, standingsFor } from "./post.ts";
import type { OpenedPullRequest } from "./pull-request.ts";

export interface PullRequestFixOptions extends FixOptions, PostOptions {
  /** A review of this head that has been made already. */
  readonly review?: Review;
}

interface Run {
  readonly opened: OpenedPullRequest;
  /** With the drafts. */
  readonly repository: Repository;
  readonly board: Board;
  readonly checker: Checker;
  readonly matters: readonly Matter[];
  readonly options: PullRequestFixOptions;
  readonly host: Host;
}

/** Pushes the fix if it may be pushed, posts its review, which sets the status, and replies for it. */
async function deliver(run: Run, report: FixReport, stage: Stage): Promise<FixReport> {
  const { opened, repository, board, checker, matters, options, host } = run;
  if (!options.allowUnchecked && !checker.vouchesFor(report.checks)) {
    const reason =
      "Nothing was pushed. Give the project checks that pass (`settings.checks`) and what they need (--install, --sandbox-read), or add --allow-unchecked.";
    return undelivered(report, "unchecked", reason);
  }
  // The run may have taken minutes, in which the pull request may have been merged or its branch protected.
  const current = { ...opened, pullRequest: await opened.forge.pullRequest(board.id) };
  const obstacle = await pushObstacle(current, host);
  const commit = obstacle
    ? null
    : await pushFix(opened, { repository, draft: stage.tree, report, matters }, board.mask, host);
  if (commit === null) {
    const reason = `${obstacle ?? "Someone pushed while the fix was being made"}, so nothing was pushed. Run fix again.`;
    return undelivered(report, "head-moved", reason);
  }
  const pullRequest = await afterPush(opened, host);
  const { change, ...sides } = await rangeSubject(repository, opened.baseTip, commit);
  const subject = { ...sides, change: { ...opened.subject.change, head: commit, files: change.files } };
  const pushed = { ...opened, repository, subject, pullRequest };
  const review = { ...stage.review, change: { ...stage.review.change, head: commit } };
  const notices = ["The pull request has moved on from the fix, so the fix's review was not posted."];
  const posted = await postReview(review, pushed, options, host).catch(
    fallback({ findings: [], notices }, "head-moved"),
  );
  const ours = await commitsOf({
    ...pushed,
    pullRequest: { ...pullRequest, head: { ...pullRequest.head, sha: commit } },
  });
  await replyFromCommits(board, ours, review.language);
  return {
    ...report,
    delivery: "pushed",
    commit,
    review: withoutDismissed(review, posted.findings),
    notices: [...report.notices, ...posted.notices],
  };
}

/**
 * Reviews a pull request and posts the review, fixes its findings and requests, pushes one commit, and replies. It is safe
 * to call again after any failure, and on the webhook of its own push: it does only what is left.
 */
export async function fixPullRequest(
  opened: OpenedPullRequest,
  options: PullRequestFixOptions,
  host: Host,
): Promise<FixReport> {
  const { forge, pullRequest, subject } = opened;
  const { ref, head } = pullRequest;
  const models = await openModels(options, host);
  const fixer = openFixer(options, models, true, host);
  const policy = await loadPolicy(subject, options, host);
  const obstacle = options.dryRun ? null : await pushObstacle(opened, host);
  const writes = !options.dryRun && obstacle === null;
  if (writes) await assertCanPost(forge, ref.repository);
  const board = await openBoard(forge, ref, { ...options, change: subject.change }, host);

  return withScratch(host.env, async (scratch) => {
    const drafts = await openDrafts(opened.repository, head.sha, scratch, host);
    const ground = { subject, policy, drafts, scratch, models, fixer, review: options.review };
    const bench = await openBench(
      { ...ground, tree: head.sha, base: subject.change.base, untracked: new Set() },
      options,
      host,
    );
    const { review } = bench.start;
    if (obstacle) {
      const reason = `${obstacle}, so no fix can be pushed to it.`;
      return { ...(await bench.attempt([], 0)).report, delivery: "refused", reason };
    }
    const standings = writes
      ? (await postReview(review, opened, options, host)).findings
      : await standingsFor(review, opened, options, host);
    const commits = await commitsOf(opened);
    if (writes) await replyFromCommits(board, commits, review.language);
    const most = options.rounds ?? FIX_DEFAULTS.rounds;
    const streak = await streakOf(board, commits, head.sha, most);
    const matters = await agendaOf(standings, opened, board, bench, options);

    const targets = matters.filter(({ task }) => task === "fix").map(({ target }) => target);
    const attempt = await bench.attempt(targets, options.dryRun ? 0 : streak.rounds);
    let report: FixReport = { ...attempt.report, review: withoutDismissed(review, standings) };
    if (attempt.stage !== bench.start) {
      const run = { opened, repository: drafts.repository, board, checker: bench.checker, matters, options, host };
      report = writes ? await deliver(run, report, attempt.stage) : { ...report, delivery: "printed" };
    }
    // Whoever pushed may have dealt with the threads. The next run looks again.
    if (report.delivery === "head-moved") return report;

    const outcomes = [...report.outcomes];
    for (const { target, task } of matters) {
      if (task === "fix") continue;
      const verdict =
        task === "answer" ? (bench.barrier(target) ?? (await answerQuestion(bench, head.sha, target))) : task;
      outcomes.push(outcomeOf(target, verdict));
    }
    if (writes) await replyToRest(board, matters, outcomes, review.language);
    const usedUp = report.roundsUsed >= most && report.stop !== "clean" && report.delivery !== "unchecked";
    if (writes && usedUp) await handOver(board, streak, most, review.language);
    // A CI job that was started by our earlier push would be waiting for itself.
    const earlier = !host.env.CI && commits[0] && roundsAt(commits[0]) > 0 ? head.sha : null;
    const latest = report.commit ?? earlier;
    const ci = writes && latest && options.waitCiMs ? await waitForCi(board, latest, options.waitCiMs) : null;
    return { ...report, outcomes, ci, usage: models.usage() };
  });
}
