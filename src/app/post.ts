import { subjectBetween } from "../adapters/git/commits.ts";
import { ChangeTooLarge } from "../adapters/git/limits.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import type { Change } from "../core/change.ts";
import { PlumblineError } from "../core/error.ts";
import { type CommitStatus, type Forge, ForgeError, type PullRequestId } from "../core/forge.ts";
import type { Host } from "../core/host.ts";
import type { Review } from "../core/review.ts";
import { applyPlan, requireHead } from "../publish/apply.ts";
import type { Board } from "../publish/board.ts";
import { type History, readHistory } from "../publish/history.ts";
import { maskedReview } from "../publish/masked-review.ts";
import { planPosting, type Situation } from "../publish/plan.ts";
import { recordOf } from "../publish/record.ts";
import { type Step, stepOf } from "../publish/reworked.ts";
import { type Standing, standingsOf } from "../publish/standing.ts";
import { reportedIn } from "../report/findings.ts";
import { DEFAULT_INSTANCE, INSTANCE_NAME } from "../report/marker.ts";
import type { OpenedPullRequest } from "./pull-request.ts";

export interface PostOptions {
  /** Keeps the comments and status of several set-ups on one pull request apart. */
  readonly instance?: string;
  /** Linked from a summary that had to be cut. */
  readonly reportUrl?: string;
}

export interface Posted {
  /** This review's findings in its order, then the earlier ones that it does not report. */
  readonly findings: readonly Standing[];
  /** Its URL is the summary's. */
  readonly status: CommitStatus;
  readonly notices: readonly string[];
}

/**
 * For `say`, `sayOnce` and `replyOnce` (publish/notes.ts), `readStandings` (publish/standing.ts) and `setStatus`
 * (publish/apply.ts). It needs no git; with the `change`, the secrets in it are masked wherever a text repeats them.
 */
export async function openBoard(
  forge: Forge,
  id: PullRequestId,
  { instance = DEFAULT_INSTANCE, change }: { readonly instance?: string; readonly change?: Change },
  host: Host,
): Promise<Board> {
  if (!INSTANCE_NAME.test(instance)) {
    const advice = "Use up to 40 lower-case letters, digits and hyphens, such as security.";
    throw new PlumblineError(`"${instance}" cannot name an instance`, advice);
  }
  const masker = createMasker(change ?? null, host.env);
  return { forge, id, instance, self: await forge.self(), mask: (text) => masker.text(text), signal: host.signal };
}

/** The head that the review is of, once it is known to be a review of this pull request as it stands. */
function reviewedHead(review: Review, { pullRequest, subject }: OpenedPullRequest): string {
  const { pullRequest: named, head } = review.change;
  const { ref } = pullRequest;
  const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
  const itsOwn = named && same(named.url, ref.url) && same(named.repository, ref.repository);
  const advice = `Make a new one with plumbline review --pr ${ref.url} --format json.`;
  if (!itsOwn || named.number !== ref.number || named.forge !== ref.forge || head === null) {
    throw new PlumblineError(`The report is not a review of ${ref.url}`, advice);
  }
  requireHead(pullRequest, head);
  const listed = new Set(review.files.map(({ path }) => path));
  const unseen = review.status === "complete" && subject.change.files.find(({ path }) => !listed.has(path));
  if (unseen) {
    const message = `The report leaves out ${unseen.path}, which ${ref.url} changes. Its base may have been changed.`;
    throw new ForgeError("head-moved", message, advice);
  }
  return head;
}

/** A head that git no longer has, or whose diff is too large, is left out: its findings are traced by their digests. */
async function diffsTo(head: string, history: History, opened: OpenedPullRequest): Promise<Situation["diffs"]> {
  const records = history.earlier.map(({ record }) => record).filter(({ fixedIn, path }) => !fixedIn && path !== null);
  const paths = new Set(records.map(({ path }) => path));
  const diffs = new Map<string, readonly Step[]>();
  for (const commit of new Set(records.map((record) => record.head))) {
    if (commit === head || !(await opened.fetchCommit(commit))) continue;
    try {
      const { files } = (await subjectBetween(opened.repository, commit, head)).change;
      const steps: Step[] = [];
      for (const file of files) if (paths.has(file.oldPath ?? file.path)) steps.push(await stepOf(file));
      diffs.set(commit, steps);
    } catch (error) {
      if (!(error instanceof ChangeTooLarge)) throw error;
    }
  }
  return diffs;
}

async function survey(
  report: Review,
  opened: OpenedPullRequest,
  options: PostOptions,
  host: Host,
): Promise<{ board: Board; situation: Situation }> {
  const { forge, pullRequest, subject } = opened;
  const { change } = subject;
  const head = reviewedHead(report, opened);
  host.progress(`Reading the comments on ${pullRequest.ref.url}`);
  const board = await openBoard(forge, pullRequest.ref, { ...options, change }, host);
  const review = await maskedReview(report, board.mask);
  const current = reportedIn(review).map((finding) => ({ finding, record: recordOf(finding, review, change, head) }));
  const [history, capabilities] = await Promise.all([
    readHistory(board, { current: current.map(({ record }) => record) }),
    forge.capabilities(),
  ]);
  const diffs = await diffsTo(head, history, opened);
  return {
    board,
    situation: { review, current, change, head, history, diffs, capabilities, instance: board.instance },
  };
}

/** How each finding would stand if the review were posted, such as which are dismissed. It writes nothing. */
export async function standingsFor(
  review: Review,
  opened: OpenedPullRequest,
  options: PostOptions,
  host: Host,
): Promise<Standing[]> {
  const { situation } = await survey(review, opened, options, host);
  return standingsOf(planPosting(situation));
}

/**
 * Publishes a review on its pull request. After any failure it is safe to call again, and does only what is left.
 * Rejects with a `ForgeError`: `head-moved` for a review that is out of date, and `refused` for a read-only token.
 */
export async function postReview(
  review: Review,
  opened: OpenedPullRequest,
  options: PostOptions,
  host: Host,
): Promise<Posted> {
  const { board, situation } = await survey(review, opened, options, host);
  const { ref } = opened.pullRequest;
  host.progress(`Posting on ${ref.url}`);
  const links = { pullRequest: ref, report: options.reportUrl ?? null };
  const { entries, status, notices } = await applyPlan(board, planPosting(situation), situation, links);
  return { findings: standingsOf(entries), status, notices };
}
