import { checkPatterns } from "../checks/detectors.ts";
import { explainRule, inScope } from "../checks/matching.ts";
import type { FileChange } from "../core/change.ts";
import type { Outcome } from "../core/outcome.ts";
import type { Place } from "../core/review.ts";
import type { Example, Rule } from "../policy/rule.ts";
import { keptFromModel } from "../review/selection.ts";
import { examplePaths } from "./example-paths.ts";
import { asksModel, type Bench, changeOf, tryRules } from "./trial.ts";

export interface ExampleResult {
  readonly kind: "flagged" | "allowed";
  /** From 1, among the examples of its kind. */
  readonly number: number;
  readonly path: string | null;
  readonly code: string;
  /** `missed`: a flagged example was let through. `noisy`: an allowed one was reported. */
  readonly result: "passed" | "missed" | "noisy" | "bad-fix" | "unanswered";
  /** The part of the rule that gave the result. */
  readonly stage: "trigger" | "question";
  readonly reason: string | null;
}

export interface RuleTest {
  readonly rule: string;
  readonly place: Place;
  readonly examples: readonly ExampleResult[];
}

type Judgement = Pick<ExampleResult, "result" | "stage" | "reason">;

interface Staged {
  readonly file: FileChange;
  readonly files: readonly FileChange[];
  /** Why no trigger matches. Null when one does, or when a checklist rule covers the file. */
  readonly miss: string | null;
}

export function failed({ result }: ExampleResult): boolean {
  return result !== "passed" && result !== "unanswered";
}

/** Where the example could be in several languages, the first in which a trigger matches it. */
async function stage(rule: Rule, example: Example, { compare }: Bench): Promise<Staged | null> {
  let first: Staged | null = null;
  for (const path of await examplePaths(rule, example)) {
    const file = compare(path, example.before, example.after);
    const files = [file, ...example.alongside.map((other) => compare(other, null, "changed\n"))];
    if (rule.triggers.length === 0 && inScope(rule, file)) return { file, files, miss: null };
    const { reason } = await explainRule(rule, file, files);
    if (reason === null) return { file, files, miss: null };
    first ??= { file, files, miss: reason };
  }
  return first;
}

function judge(rule: Rule, kind: ExampleResult["kind"], outcome: Outcome, answerable: boolean): Judgement {
  const { drafts, withheld, gaps, notices } = outcome;
  const stage = asksModel(rule) ? "question" : "trigger";
  const [draft] = drafts;
  const silence = [...gaps, ...notices].find((sentence) => /has no answer|could not read/.test(sentence));
  if (silence) return { result: "unanswered", stage, reason: answerable ? silence : "no model is named" };
  if (kind === "allowed") {
    if (!draft) return { result: "passed", stage, reason: null };
    const where = draft.line === null ? "the file" : `line ${draft.line}`;
    const said = draft.detail.split("\n").at(-1);
    return { result: "noisy", stage, reason: stage === "question" ? `the model says: ${said}` : `it matches ${where}` };
  }
  if (!draft) {
    const cleared =
      stage === "question" ? "the model's answer clears it" : "it is suppressed, or in a file that rules skip";
    return { result: "missed", stage, reason: withheld[0]?.reason ?? cleared };
  }
  if (drafts.every(({ priority }) => priority !== rule.priority)) {
    return { result: "missed", stage, reason: `the model is too unsure (${draft.confidence}), so it would be info` };
  }
  const lacksFix =
    rule.actions.some(({ type }) => type === "suggest") && drafts.every((each) => each.suggestion === null);
  return lacksFix
    ? { result: "bad-fix", stage, reason: "its `suggest` gives no fix that parses" }
    : { result: "passed", stage, reason: null };
}

async function judgeExample(
  rule: Rule,
  kind: ExampleResult["kind"],
  staged: Staged | null,
  bench: Bench,
): Promise<Judgement> {
  if (!staged) {
    return { result: "missed", stage: "trigger", reason: "no path in its scope can be made up: give it a `path`" };
  }
  const kept = asksModel(rule) && keptFromModel(staged.file, { excluded: bench.policy.excluded, guarded: false });
  if (kept && kind === "flagged" && staged.miss === null) {
    return { result: "missed", stage: "question", reason: `no model is shown such a file (${kept.reason})` };
  }
  if (staged.miss === null) {
    return judge(rule, kind, await tryRules([rule], changeOf(staged.files), bench), bench.model !== null);
  }
  return kind === "flagged"
    ? { result: "missed", stage: "trigger", reason: staged.miss }
    : { result: "passed", stage: "trigger", reason: null };
}

/** Runs each of a rule's examples as a change of its own. Rejects if one of its patterns is unusable. */
export async function testRule(rule: Rule, given: Bench): Promise<RuleTest> {
  await checkPatterns(rule);
  // An example's made-up path must not fall under the repository's `exclude`.
  const bench = { ...given, policy: { ...given.policy, excluded: (): boolean => false } };
  const results = (["flagged", "allowed"] as const).flatMap((kind) =>
    rule.examples[kind].map(async (example, index): Promise<ExampleResult> => {
      const staged = await stage(rule, example, bench);
      const about = { kind, number: index + 1, path: staged?.file.path ?? null };
      const code = example.after ?? example.before ?? "";
      return { ...about, code, ...(await judgeExample(rule, kind, staged, bench)) };
    }),
  );
  return { rule: rule.id, place: rule.place, examples: await Promise.all(results) };
}
