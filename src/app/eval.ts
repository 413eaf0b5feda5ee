import type { LabelledCase } from "../calibrate/eval/cases.ts";
import { pair } from "../calibrate/eval/pairing.ts";
import type { CaseResult, Run } from "../calibrate/eval/run.ts";
import { problemOf } from "../calibrate/validation.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import type { Host } from "../core/host.ts";
import type { Policy } from "../policy/policy.ts";
import { openLabelled, type Whereabouts } from "./eval-subject.ts";
import { type ModelOptions, openModel } from "./model.ts";
import { loadPolicy } from "./policy.ts";
import { type Case, reviewCase } from "./review.ts";
import type { ReviewOptions } from "./review-options.ts";
import { openHome } from "./rules-bench.ts";

export interface EvalOptions extends ReviewOptions, Whereabouts {
  /** The model that matches findings to labels that have no lines; by default the reviewing one. */
  readonly judge?: string | false;
  readonly judgeName?: string;
  /** Which findings are scored: those that would be posted inline, or all that are reported. */
  readonly count: Run["counted"];
}

const UNSPENT = { requests: 0, promptTokens: 0, replyTokens: 0, cacheHits: 0 };

function judgeOptions(options: EvalOptions): ModelOptions {
  const { judge, judgeName, timeoutMs, cache, cacheDir } = options;
  if (judge === undefined) return { ...options, modelName: judgeName ?? options.modelName };
  return { model: judge, modelName: judgeName, timeoutMs, cache, cacheDir };
}

/** A cached answer takes no tokens and no time, which would flatter the run. A named cache says that this is meant. */
function reviewerOptions(options: EvalOptions): ModelOptions {
  return { ...options, cache: options.cache !== false && options.cacheDir !== undefined };
}

async function scoreCase(
  labelled: LabelledCase,
  given: Policy | null,
  options: EvalOptions,
  host: Host,
): Promise<CaseResult> {
  const { id, benchmark } = labelled;
  const started = performance.now();
  let opened: Case;
  try {
    const subject = await openLabelled(labelled, options, host);
    opened = { subject, policy: given ?? (await loadPolicy(subject, {}, host)) };
  } catch (error) {
    const { message, advice } = problemOf(error);
    const reason = `${message.replace(/\.$/, "")}. ${advice}`;
    return { id, benchmark, status: "failed", reason, labels: [], findings: [], usage: UNSPENT, elapsedMs: 0 };
  }
  // Each case has the budgets and the deadline of one review.
  const review = await reviewCase(opened, await openModel(reviewerOptions(options), host), options, host);
  const elapsedMs = Math.round(performance.now() - started);

  const judge = await openModel(judgeOptions(options), host);
  const mask = createMasker(opened.subject.change, host.env).text;
  const counted = [...review.violations, ...review.suggestions].filter(
    ({ inline }) => inline || options.count === "all",
  );
  const labels = await Promise.all(labelled.labels.map(async (label) => ({ ...label, text: await mask(label.text) })));
  const { failure, ...paired } = await pair(labels, counted, judge);
  const reasons = [review.status === "partial" && review.reason, failure && `The judge gave no answer. ${failure}`];
  const reason = reasons.filter(Boolean).join(" ") || null;
  return { id, benchmark, status: reason ? "partial" : "complete", reason, ...paired, usage: review.usage, elapsedMs };
}

/** Reviews and scores the cases in turn, so that their times are their own. Yields the run so far after each. */
export async function* evaluate(cases: readonly LabelledCase[], options: EvalOptions, host: Host): AsyncGenerator<Run> {
  const [model, judge] = [await openModel(options, host), await openModel(judgeOptions(options), host)];
  // The operator's rules file is at home in the current repository, and a fault in it is the run's, not a case's.
  const given = options.rules === undefined ? null : (await openHome(options, host)).policy;
  const results: CaseResult[] = [];
  for (const labelled of cases) {
    const lead = `Case ${results.length + 1} of ${cases.length}, ${labelled.id}`;
    const progress = (message: string): void => host.progress(`${lead}: ${message}`);
    results.push(await scoreCase(labelled, given, options, { ...host, progress }));
    host.signal.throwIfAborted();
    yield {
      version: 1,
      model: model?.name ?? null,
      judge: judge?.name ?? null,
      counted: options.count,
      cases: [...results],
    };
  }
}
