import { archiveOf } from "../../app/learning.ts";
import type { OpenedPullRequest } from "../../app/pull-request.ts";
import { benchOf } from "../../app/rules-bench.ts";
import { projectOf } from "../../calibrate/import/project.ts";
import type { PullRequest, Thread } from "../../core/forge.ts";
import type { Host } from "../../core/host.ts";
import type { Model } from "../../core/question.ts";
import type { Board } from "../../publish/board.ts";
import { readStandings } from "../../publish/standing.ts";
import { type Pull, pullOf } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import { missesIn } from "./misses.ts";
import { newRuleDraft } from "./new-rules.ts";
import { findingsOn, type PostedReview, recordClose, recordReview } from "./outcomes.ts";
import { rulebookOf } from "./patch.ts";
import {
  type Desk,
  falseAlarmsIn,
  type Home,
  openProposals,
  propose,
  proposeForFalseAlarms,
  refreshProposals,
} from "./proposals.ts";
import { recordReactions } from "./reactions.ts";

interface Run {
  readonly db: Database;
  readonly pull: Pull;
  readonly host: Host;
}

interface Closed {
  readonly board: Board;
  readonly pullRequest: PullRequest;
  readonly open: (pullRequest: PullRequest) => Promise<OpenedPullRequest>;
  /** Drafts new rules. */
  readonly model: Model | null;
}

function homeOf(pull: Pull): Home {
  const { forge, repository } = pullOf(pull);
  return { forge, repository };
}

async function deskAt({ db, pull, host }: Run, opened: OpenedPullRequest): Promise<Desk | null> {
  const archive = archiveOf(opened, host);
  const rulebook = await rulebookOf(opened, archive, host);
  const [branch, base] = [opened.pullRequest.base.name, opened.baseTip];
  return rulebook && { db, home: homeOf(pull), rulebook, archive, host, branch, base };
}

async function updateProposals(run: Run, opened: OpenedPullRequest): Promise<void> {
  const home = homeOf(run.pull);
  const [open, alarms] = [await openProposals(run.db, home), await falseAlarmsIn(run.db, home)];
  const desk = open.length + alarms.length > 0 ? await deskAt(run, opened) : null;
  if (!desk) return;
  await refreshProposals(desk, open);
  await proposeForFalseAlarms(desk, alarms);
}

async function proposeForMisses(
  run: Run,
  opened: OpenedPullRequest,
  threads: readonly Thread[],
  { board, model }: Closed,
): Promise<void> {
  const desk = threads.length > 0 ? await deskAt(run, opened) : null;
  if (!desk) return;
  const { policy } = desk.rulebook;
  const misses = await missesIn(threads, await findingsOn(run.db, run.pull), { board, archive: desk.archive, policy });
  const bench = benchOf(policy, null, run.host);
  const files = model && misses.length > 0 ? opened.subject.policySource : null;
  const drafting = { model, bench, project: files && (await projectOf(files, bench)) };
  for (const miss of misses) await propose(desk, miss.url, () => newRuleDraft(miss, policy.rules, drafting));
}

/** Call it after each post. Like `learnFromClose`, it is safe to call again. */
export async function learnFromPost(run: Run, posted: PostedReview & { opened: OpenedPullRequest }): Promise<void> {
  await recordReview(run.db, run.pull, posted);
  await updateProposals(run, posted.opened);
}

export async function learnFromClose(run: Run, closed: Closed): Promise<void> {
  const { db, pull, host } = run;
  const { board, pullRequest } = closed;
  const threads = await recordReactions(db, pull, board);
  const standings = await readStandings(board);
  // As merged, it would be opened with the base as it stood. A patch has to fit the base as it is now.
  const opened = await closed.open({ ...pullRequest, state: "closed" }).catch(async (error: unknown) => {
    await recordClose(db, pull, pullRequest, standings, null);
    throw error;
  });
  await recordClose(db, pull, pullRequest, standings, archiveOf(opened, host));
  await updateProposals(run, opened);
  if (pullRequest.state === "merged") await proposeForMisses(run, opened, threads, closed);
}
