import { createMasker, type Masker } from "../checks/secrets/masker.ts";
import type { Change, FileChange } from "../core/change.ts";
import type { Environment } from "../core/host.ts";
import type { Outcome } from "../core/outcome.ts";
import type { ReadUrl } from "../core/ports.ts";
import { answerSteps, type Model } from "../core/question.ts";
import type { Policy } from "../policy/policy.ts";
import type { Rule } from "../policy/rule.ts";
import { ruleSteps } from "../review/rules/steps.ts";
import { keptFromModel } from "../review/selection.ts";

/** What trying a rule takes. With no model, a match that needs an answer is withheld. */
export interface Bench {
  readonly policy: Policy;
  readonly model: Pick<Model, "ask" | "contextTokens"> | null;
  readonly env: Environment;
  readonly readUrl: ReadUrl;
  /** The change between two texts of a file. A null `before` adds it, and a null `after` removes it. */
  readonly compare: (path: string, before: string | null, after: string | null) => FileChange;
}

interface Conditions {
  readonly guarded?: boolean;
  readonly masker?: Masker;
  /** The only files that questions may be asked about. */
  readonly asked?: readonly FileChange[];
}

/** A change that is no commit's. */
export function changeOf(files: readonly FileChange[]): Change {
  return { base: null, head: null, pullRequest: null, intent: null, commits: [], earlierCommits: [], files };
}

export function asksModel({ actions }: Pick<Rule, "actions">): boolean {
  return actions.some(({ type }) => type === "llm-query");
}

/** Runs some rules on a change, through the very steps that a review takes. */
export function tryRules(
  rules: readonly Rule[],
  change: Change,
  { policy, model, env, readUrl }: Bench,
  { guarded = false, masker = createMasker(change, env), asked = change.files }: Conditions = {},
): Promise<Outcome> {
  const steps = ruleSteps({
    subject: { change, guarded },
    policy: { ...policy, rules, notices: [] },
    masker,
    modelFiles: asked.filter((file) => !keptFromModel(file, { excluded: policy.excluded, guarded })),
    contextTokens: model?.contextTokens ?? null,
    readUrl,
    language: policy.settings.language,
  });
  return answerSteps(steps, async (question) => model?.ask(question) ?? { ok: false, reason: "No model is named." });
}
