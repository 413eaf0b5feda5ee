import { catalogueOf, chooseRules, type RuleSummary, summaryOf } from "../calibrate/catalogue.ts";
import { type RuleTest, testRule } from "../calibrate/examples.ts";
import { type Demands, problemOf, type Validation, validate } from "../calibrate/validation.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Usage } from "../core/review.ts";
import { type Policy, RULES_FILE } from "../policy/policy.ts";
import { type ModelOptions, openModel } from "./model.ts";
import { benchOf, openHome } from "./rules-bench.ts";

export interface RulesOptions {
  /** A rules file to use in place of the repository's. */
  readonly rules?: string;
}

export interface RuleTests {
  readonly model: string | null;
  readonly rules: readonly RuleTest[];
  readonly usage: Usage | null;
  readonly notices: readonly string[];
}

function noRulesFile({ notices }: Policy): PlumblineError {
  const advice = notices[0] ?? "Write one with `plumbline init`, or name a file with --rules.";
  return new PlumblineError(`There is no ${RULES_FILE} here`, advice);
}

/** A file that does not load is an entry in `errors`, like any other fault. */
export async function validateRules(options: RulesOptions & Demands, host: Host): Promise<Validation> {
  try {
    const { policy, files } = await openHome(options, host);
    if (policy.files.length === 0) throw noRulesFile(policy);
    return await validate(benchOf(policy, null, host), (await files?.list()) ?? null, options);
  } catch (error) {
    return { files: [], rules: 0, errors: [problemOf(error)], warnings: [] };
  }
}

/** `all` adds the built-in rules that are off. */
export async function listRules(
  options: RulesOptions & { readonly all?: boolean },
  host: Host,
): Promise<RuleSummary[]> {
  const { policy } = await openHome(options, host);
  return (options.all ? await catalogueOf(policy) : policy.rules).map((rule) => summaryOf(rule, policy));
}

/** Runs the examples of the named rules, else of the team's. `builtIn` adds those of every built-in rule. */
export async function testRules(
  names: readonly string[],
  options: RulesOptions & ModelOptions & { readonly builtIn?: boolean },
  host: Host,
): Promise<RuleTests> {
  const model = await openModel(options, host);
  const { policy } = await openHome(options, host);
  if (names.length === 0 && !options.builtIn && policy.files.length === 0) throw noRulesFile(policy);
  const chosen = await chooseRules([...names, ...(options.builtIn ? ["builtin/*"] : [])], policy);
  const rules = [...(names.length > 0 ? [] : policy.rules.filter(({ builtIn }) => !builtIn)), ...chosen];
  if (names.length > 0 && rules.every(({ examples }) => examples.flagged.length + examples.allowed.length === 0)) {
    const ids = rules.map(({ id }) => id).join(", ");
    throw new PlumblineError(
      `There is no example to test for ${ids}`,
      "Add `flagged` and `allowed` code under `examples`.",
    );
  }
  const bench = benchOf(policy, model, host);
  host.progress(`Testing ${rules.length} rules`);
  const tests = await Promise.all(rules.map((rule) => testRule(rule, bench)));
  return { model: model?.name ?? null, rules: tests, usage: model?.usage() ?? null, notices: model?.notices() ?? [] };
}
