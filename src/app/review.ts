import { createMasker } from "../checks/secrets/masker.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { NO_OUTCOME } from "../core/outcome.ts";
import { answerSteps, type Model, type Steps } from "../core/question.ts";
import type { Review } from "../core/review.ts";
import type { Subject } from "../core/snapshot.ts";
import type { Policy } from "../policy/policy.ts";
import { type Reader, reviewSteps } from "../review/pipeline.ts";
import { askWithProgress, openModel } from "./model.ts";
import { MODEL_DEFAULTS } from "./model-defaults.ts";
import { loadPolicy } from "./policy.ts";
import { DEFAULT_MAX_FILES, type ReviewOptions, type Target } from "./review-options.ts";
import { openSubject } from "./subject.ts";

/** A change and the policy that it is held to. Opening one checks git and the rules, and spends nothing. */
export interface Case {
  readonly subject: Subject;
  readonly policy: Policy;
}

export async function openCase(target: Target, options: ReviewOptions, host: Host): Promise<Case> {
  const subject =
    target.kind === "pull-request"
      ? (await (await import("./pull-request.ts")).openPullRequest(target.pullRequest, options, host)).subject
      : await openSubject(target, host);
  return { subject, policy: await loadPolicy(subject, options, host) };
}

function localDate(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function languageTag(language: string): string {
  if (/^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?$/i.test(language))
    return language.replace(/^[a-z]+/i, (code) => code.toLowerCase());
  throw new PlumblineError(`"${language}" is not a language tag`, "Give one such as en, zh, ja or pt-BR.");
}

/** The review as steps, for a caller that has its questions answered. With no `reader` it asks none. */
export async function startReview(
  { subject, policy }: Case,
  reader: Reader | null,
  options: ReviewOptions,
  host: Host,
): Promise<Steps<Review>> {
  const language = languageTag(options.language ?? policy.settings.language);
  const hasLinters = (policy.settings.linters?.length ?? 0) + (options.lintReports?.length ?? 0) > 0;
  return reviewSteps({
    subject,
    policy,
    reader,
    language,
    masker: createMasker(subject.change, host.env),
    linted: hasLinters ? await (await import("./linters.ts")).lint(subject, policy, options, host) : NO_OUTCOME,
    readUrl: async (url) => (await import("./read-url.ts")).urlReader(host)(url),
    context: options.context ?? null,
    effort: options.effort ?? "balanced",
    maxTokens: options.maxTokens ?? MODEL_DEFAULTS.maxTokens,
    maxFiles: options.maxFiles ?? DEFAULT_MAX_FILES,
    failOn: options.failOn ?? null,
    dryRun: options.dryRun ?? false,
    today: localDate(),
  });
}

/** Reviews with a model that is already open, or with none. `usage` is the model's total so far. */
export async function reviewCase(
  opened: Case,
  model: Model | null,
  options: ReviewOptions,
  host: Host,
): Promise<Review> {
  const ask: Model["ask"] = model
    ? askWithProgress(model, host)
    : async () => ({ ok: false, reason: "No model is named." });
  host.progress(`Checking ${opened.subject.change.files.length} files`);
  const review = await answerSteps(await startReview(opened, model, options, host), ask);
  host.signal.throwIfAborted();
  return model ? { ...review, usage: model.usage(), notices: [...review.notices, ...model.notices()] } : review;
}

export async function reviewTarget(target: Target, options: ReviewOptions, host: Host): Promise<Review> {
  const model = await openModel(options, host);
  return reviewCase(await openCase(target, options, host), model, options, host);
}
