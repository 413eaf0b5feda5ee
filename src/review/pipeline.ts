import type { Masker } from "../checks/secrets/masker.ts";
import type { FileChange } from "../core/change.ts";
import { countsOf } from "../core/lists.ts";
import { joinOutcomes, type Outcome } from "../core/outcome.ts";
import type { ReadUrl } from "../core/ports.ts";
import type { Priority } from "../core/priority.ts";
import type { Steps } from "../core/question.ts";
import type { FileCoverage, Review } from "../core/review.ts";
import type { Subject } from "../core/snapshot.ts";
import type { Policy } from "../policy/policy.ts";
import { wordingFor } from "../report/wording.ts";
import { languageOf } from "../syntax/languages.ts";
import type { Effort } from "./effort.ts";
import type { Observations } from "./observations.ts";
import { ruleSteps } from "./rules/steps.ts";
import { keptByPath, keptFromModel } from "./selection.ts";
import { judge } from "./verdict.ts";

/** Whoever answers the questions: a model, or a host agent. */
export interface Reader {
  readonly name: string;
  readonly contextTokens: number;
}

export interface Job {
  readonly subject: Subject;
  readonly policy: Policy;
  readonly masker: Masker;
  readonly linted: Outcome;
  readonly readUrl: ReadUrl;
  /** Null for a review by rules alone. */
  readonly reader: Reader | null;
  readonly context: string | null;
  readonly language: string;
  readonly effort: Effort;
  readonly maxTokens: number;
  readonly maxFiles: number;
  readonly failOn: Priority | null;
  readonly dryRun: boolean;
  readonly today: string;
}

const UNOBSERVED: Observations = { summary: "", praise: null, unread: new Map() };

function unreadGaps(unread: ReadonlyMap<string, string>): string[] {
  return [...countsOf(unread.values())].map(
    ([reason, count]) => `The model did not read ${count} ${count === 1 ? "file" : "files"}. ${reason}`,
  );
}

/** Bytes in a comment can make a program binary or oversized. Someone else's change must not pass that way unread. */
function hiddenGaps({ subject, policy }: Job): string[] {
  const isHidden = ({ kind, status, path }: FileChange): boolean =>
    (kind === "binary" || kind === "oversized") &&
    status !== "removed" &&
    languageOf(path) !== null &&
    !keptByPath(path) &&
    !policy.excluded(path);
  const hidden = subject.guarded ? subject.change.files.filter(isHidden) : [];
  return hidden.map(
    ({ path, kind }) =>
      `${path} is named like source code but is ${kind}, so nothing checked it. Save it as UTF-8 text, or list it under settings.exclude.`,
  );
}

function sizeOf(files: readonly FileChange[], language: string): string {
  const lines = (side: "added" | "removed"): number =>
    files.flatMap((file) => file.edits).reduce((sum, edit) => sum + edit[side].length, 0);
  const [added, removed] = [lines("added"), lines("removed")];
  return added + removed === 0 ? "" : wordingFor(language).size(files.length, added, removed);
}

/** The whole review, for every interface. The caller answers its questions and fills in `usage`. */
export async function* reviewSteps(job: Job): Steps<Review> {
  const { subject, policy, masker, reader, language, readUrl, failOn } = job;
  const { change, guarded } = subject;
  const kept = new Map(change.files.map((file) => [file, keptFromModel(file, { excluded: policy.excluded, guarded })]));
  const modelFiles = change.files.filter((file) => !kept.get(file));

  // Rules go first: they must not lose their budget to the model's reading, which is then told what they found.
  const contextTokens = reader?.contextTokens ?? null;
  const checked = joinOutcomes([
    yield* ruleSteps({ subject, policy, masker, modelFiles, contextTokens, readUrl, language, failOn }),
    job.linted,
  ]);
  const observed = reader
    ? yield* (await import("./exposure.ts")).readChange(job, reader, modelFiles, checked)
    : UNOBSERVED;

  const outcome = joinOutcomes([checked, observed, { gaps: [...unreadGaps(observed.unread), ...hiddenGaps(job)] }]);
  const gate = { failOn, dryRun: job.dryRun, maxInline: policy.settings.maxInline };
  const { status, reason, verdict, ...findings } = await judge(outcome, change, masker, gate);
  const coverageOf = (file: FileChange): FileCoverage => {
    const unread = reader ? observed.unread.get(file.path) : "no model is used";
    const state = kept.get(file) ?? {
      status: unread === undefined ? "reviewed" : "rules-only",
      reason: unread ?? null,
    };
    return { path: file.path, oldPath: file.oldPath, ...state };
  };
  return {
    version: 1,
    status,
    reason,
    verdict,
    summary: observed.summary || sizeOf(change.files, language),
    praise: observed.praise,
    language,
    model: reader?.name ?? null,
    change: { base: change.base, head: change.head, pullRequest: change.pullRequest },
    ...findings,
    files: change.files.map(coverageOf),
    usage: { requests: 0, promptTokens: 0, replyTokens: 0, cacheHits: 0 },
  };
}
