import { appendFile } from "node:fs/promises";
import * as z from "zod";
import { createMasker } from "../checks/secrets/masker.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import { type ForgeError, failedAs, fallback } from "../core/forge.ts";
import type { Environment, Host } from "../core/host.ts";
import { type Review, reviewSchema } from "../core/review.ts";
import { maskedReview } from "../publish/masked-review.ts";
import { withoutDismissed } from "../publish/standing.ts";
import { translatedReview } from "../publish/translated-review.ts";
import { renderAnnotations } from "../report/annotations.ts";
import { renderGithub } from "../report/github.ts";
import { assertCanPost } from "./forge.ts";
import { type Posted, type PostOptions, postReview, standingsFor } from "./post.ts";
import { type OpenedPullRequest, openPullRequest } from "./pull-request.ts";

export interface PostReportOptions extends PostOptions {
  /** The pull request that the report has to be about; `true` is the CI job's. Without it, the one that it names. */
  readonly pr?: string | true;
  readonly cacheDir?: string;
}

/** `review` is without its dismissed findings. `annotations` are for standard output. */
export type Delivery = { readonly review: Review } & (
  | ({ readonly to: "pull-request" } & Posted)
  | { readonly to: "job"; readonly annotations: string }
);

const MAKE_ONE = "Make one with plumbline review --pr NUMBER --format json --output FILE.";

export function parseReport(text: string, name: string): Review {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new PlumblineError(`${name} is not JSON: ${messageOf(error)}`, MAKE_ONE);
  }
  const { data, error } = reviewSchema.safeParse(json);
  if (data) return data;
  const first = z.prettifyError({ issues: error.issues.slice(0, 1) }).replace(/^✖ |\s*→/g, "");
  throw new PlumblineError(`${name} is not a Plumbline report of version 1: ${first}`, MAKE_ONE);
}

function jobUrl(env: Environment): string | undefined {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run, GITEA_ACTIONS } = env;
  // Gitea sets the same variables, but its pages are not numbered by the run's id.
  return server && repository && run && !GITEA_ACTIONS ? `${server}/${repository}/actions/runs/${run}` : env.CI_JOB_URL;
}

/** With no status to set, the job's own result is the gate, so dismissals have to count here too. */
async function toJob(
  report: Review,
  opened: OpenedPullRequest,
  options: PostOptions,
  refusal: ForgeError,
  host: Host,
): Promise<Delivery> {
  const summaryFile = host.env.GITHUB_STEP_SUMMARY;
  if (!summaryFile) throw refusal;
  const standings = await standingsFor(report, opened, options, host).catch(fallback([], "refused", "unauthorized"));
  const masker = createMasker(opened.subject.change, host.env);
  const notices = [`The findings are in this job only, not on the pull request. ${refusal.message}`, ...report.notices];
  const review = await maskedReview({ ...withoutDismissed(report, standings), notices }, (text) => masker.text(text));
  await appendFile(summaryFile, renderGithub(translatedReview(review))).catch((error: unknown) => {
    throw new PlumblineError(
      `${refusal.message} Nor can the job summary be written: ${messageOf(error)}`,
      refusal.advice,
    );
  });
  return { to: "job", review, annotations: renderAnnotations(review) };
}

/** Publishes a saved report. Its URL only chooses among the forges that the operator has configured. */
export async function postReport(review: Review, options: PostReportOptions, host: Host): Promise<Delivery> {
  const named = review.change.pullRequest;
  if (named === null) throw new PlumblineError("The report is not about a pull request", MAKE_ONE);
  const opened = await openPullRequest(options.pr ?? named.url, options, host);
  const posting = { instance: options.instance, reportUrl: options.reportUrl ?? jobUrl(host.env) };
  try {
    await assertCanPost(opened.forge, opened.pullRequest.ref.repository);
    const posted = await postReview(review, opened, posting, host);
    return { to: "pull-request", review: withoutDismissed(review, posted.findings), ...posted };
  } catch (error) {
    if (!failedAs(error, "refused")) throw error;
    return toJob(review, opened, posting, error, host);
  }
}
