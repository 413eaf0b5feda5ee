import { inScope, matchRules } from "../../checks/matching.ts";
import type { FileChange } from "../../core/change.ts";
import { joinOutcomes, type Outcome } from "../../core/outcome.ts";
import type { Steps } from "../../core/question.ts";
import { isRulesFile } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { TOO_LARGE_TO_PARSE } from "../../syntax/parse.ts";
import { keptFromModel } from "../selection.ts";
import { actionSteps, type Case, type Result } from "./actions.ts";
import { inLockstep } from "./lockstep.ts";
import { foldOverlaps } from "./overlaps.ts";
import { referenceReader } from "./references.ts";
import { type Rewrite, soundRewrites } from "./rewrites.ts";
import type { RuleInput, RuleRun } from "./run.ts";
import { createShortfalls } from "./shortfalls.ts";
import { addedSuppressions, isSuppressed } from "./suppressions.ts";
import { visibility } from "./visibility.ts";

function policyNotices({ subject, policy }: RuleInput): string[] {
  const paths = subject.guarded
    ? subject.change.files.flatMap(({ path, oldPath }) => [path, ...(oldPath ? [oldPath] : [])])
    : [];
  const edited = paths.filter((path) => policy.files.includes(path) || (policy.fromRepository && isRulesFile(path)));
  const used = policy.fromRepository
    ? "This review used the base's rules; the edit takes effect once it is merged."
    : "This review used the file given to --rules.";
  return [...policy.notices, ...(edited.length > 0 ? [`The change edits ${edited.join(", ")}. ${used}`] : [])];
}

async function wordedRules({ policy, language }: RuleInput): Promise<readonly Rule[]> {
  if (language === "en") return policy.rules;
  const { translatedRule } = await import("../../policy/built-in-translations.ts");
  return policy.rules.map((rule) => translatedRule(rule, language));
}

async function soundAmong(results: readonly Result[]): Promise<Set<Rewrite>> {
  const groups = new Map<string, { file: FileChange; rewrites: Rewrite[] }>();
  for (const { rule, match, rewrite } of results) {
    if (!rewrite || !match.file) continue;
    const key = `${rule.id} ${match.file.path}`;
    if (!groups.get(key)?.rewrites.push(rewrite)) groups.set(key, { file: match.file, rewrites: [rewrite] });
  }
  const sound = new Set<Rewrite>();
  for (const { file, rewrites } of groups.values())
    for (const rewrite of await soundRewrites(file, rewrites)) sound.add(rewrite);
  return sound;
}

async function outcomeOf(results: readonly Result[]): Promise<Partial<Outcome>> {
  const sound = await soundAmong(results);
  const drafts = results
    .filter(({ withheld }) => withheld === undefined)
    .map(({ draft, rewrite }) => (rewrite && sound.has(rewrite) ? { ...draft, suggestion: rewrite.text } : draft));
  const withheld = results.flatMap(({ draft, withheld: reason }) =>
    reason === undefined ? [] : [{ ...draft, reason }],
  );
  return { drafts: foldOverlaps(drafts), withheld };
}

/** Runs a policy's rules on a change. A pattern that cannot be used rejects before the first question. */
export async function* ruleSteps(input: RuleInput): Steps<Outcome> {
  const { subject, policy, masker, modelFiles, contextTokens, failOn } = input;
  const { change, guarded } = subject;
  const mayReachModel = new Set(modelFiles.map(({ path }) => path));
  const keptOf = (file: FileChange): string | undefined =>
    keptFromModel(file, { excluded: policy.excluded, guarded })?.reason;
  const run: RuleRun = {
    ...input,
    shortfalls: createShortfalls(failOn),
    readReference: referenceReader(input.readUrl, masker),
    cannotAsk(file) {
      if (contextTokens === null) return "no model is named";
      return !file || mayReachModel.has(file.path)
        ? null
        : `the file is kept from the model (${keptOf(file) ?? "over the budget"})`;
    },
  };

  const sees = visibility(change.files, policy.excluded, guarded);
  const { hits, blindSpots, unparsed } = await matchRules(await wordedRules(input), change.files, sees);
  for (const { rule, file } of unparsed) run.shortfalls.add(rule, "did not run", TOO_LARGE_TO_PARSE, file.path);
  const checklists = policy.rules
    .filter(({ triggers }) => triggers.length === 0)
    .map(
      (rule) =>
        [
          rule,
          change.files.filter((file) => file.edits.length > 0 && inScope(rule, file) && sees(rule, file)),
        ] as const,
    );

  const act = (cases: readonly Case[]): Steps<(Result | null)[]> =>
    inLockstep(cases.filter((each) => !isSuppressed(each, guarded, failOn)).map((each) => actionSteps(each, run)));
  const ungrounded: Partial<Outcome>[] = [];
  async function* askChecklists(): Steps<(Result | null)[]> {
    if (checklists.length === 0) return [];
    const { checklistSteps } = await import("./checklist.ts");
    const { cases, withheld } = yield* checklistSteps(new Map(checklists), run);
    ungrounded.push({ withheld });
    return yield* act(cases);
  }
  const results = yield* inLockstep([act(hits), askChecklists()]);

  return joinOutcomes([
    { notices: [...policyNotices(input), ...blindSpots] },
    await outcomeOf(results.flat().filter((result) => result !== null)),
    ...ungrounded,
    await addedSuppressions(change.files, policy.rules, guarded, masker, failOn),
    run.shortfalls.outcome(),
  ]);
}
