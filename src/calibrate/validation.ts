import { checkPatterns, detectorsOf } from "../checks/detectors.ts";
import { PlumblineError } from "../core/error.ts";
import { languagesInScope } from "../policy/languages.ts";
import type { Rule } from "../policy/rule.ts";
import { languageOf } from "../syntax/languages.ts";
import { adviceOnRule, rulesNamed } from "./catalogue.ts";
import type { Bench } from "./trial.ts";

export interface Problem {
  /** Starts with the file and line, where there is one. */
  readonly message: string;
  readonly advice: string;
}

export interface Validation {
  /** The include chain, in reading order. */
  readonly files: readonly { readonly path: string; readonly rules: number }[];
  readonly rules: number;
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
}

export interface Demands {
  /** The most files of the repository that one rule's scope may cover. */
  readonly maxFiles?: number;
  /** Ids of rules that must be present and enforced. */
  readonly require?: readonly string[];
}

export function problemOf(error: unknown): Problem {
  if (!(error instanceof PlumblineError)) throw error;
  return { message: error.message, advice: error.advice };
}

function about({ place, id }: Rule, cause: string, advice: string): Problem {
  return { message: `${place.path}:${place.line}: rule ${id}: ${cause}`, advice };
}

/** A review compiles a pattern only for the files that it meets. This does so for each language that the rule names or covers. */
function blindSpots(rule: Rule, covered: readonly string[], { compare }: Bench): Problem[] {
  const stated = rule.languages.length > 0 ? rule.languages : languagesInScope(rule.scope);
  const present = new Set(covered.flatMap((path) => languageOf(path) ?? []));
  const languages = present.size > 0 ? [...present] : rule.languages.length > 0 ? stated : [];
  return languages.flatMap(({ extensions }) => {
    const file = compare(`file.${extensions[0]}`, null, "");
    const blind = detectorsOf(rule).map((detector) => detector.blindSpot?.(file));
    const advice = "It would skip those files. Mend the pattern, or narrow the rule with `languages`.";
    return blind[0] && blind.every(Boolean) ? [about(rule, blind[0], advice)] : [];
  });
}

function missing(id: string, rules: readonly Rule[]): Problem[] {
  const found = rulesNamed(id, rules);
  if (found.length === 0)
    return [{ message: `The required rule ${id} is missing or off`, advice: adviceOnRule(id, rules) }];
  return found
    .filter(({ shadow }) => shadow)
    .map((rule) => about(rule, "it is required, but in shadow mode", "Set it to `mode: enforce`."));
}

/** Checks all that loading a policy leaves for later. `paths` are the repository's files, if there is one. */
export async function validate(bench: Bench, paths: readonly string[] | null, demands: Demands): Promise<Validation> {
  const { policy } = bench;
  const own = policy.rules.filter(({ builtIn }) => !builtIn);
  const errors = (demands.require ?? []).flatMap((id) => missing(id, policy.rules));
  const warnings: Problem[] = [];
  const coverage = new Map<Rule["covers"], readonly string[]>();
  for (const rule of own) {
    const covered = coverage.getOrInsertComputed(rule.covers, () => paths?.filter((path) => rule.covers(path)) ?? []);
    await checkPatterns(rule).then(
      () => warnings.push(...blindSpots(rule, covered, bench)),
      (error: unknown) => errors.push(problemOf(error)),
    );
    if (covered.length > (demands.maxFiles ?? Number.POSITIVE_INFINITY)) {
      const cause = `its scope covers ${covered.length} files, and the limit is ${demands.maxFiles}`;
      errors.push(about(rule, cause, "Narrow its `scope`, or raise --max-files."));
    }
    // A path rule often guards against a file that should never exist.
    if (paths && covered.length === 0 && !rule.triggers.some(({ type }) => type === "path")) {
      warnings.push(about(rule, "its scope covers no file", "Check its globs, which start at the repository's root."));
    }
    if (rule.triggers.length > 0 && rule.examples.flagged.length === 0) {
      warnings.push(about(rule, "it has no flagged example", "Add one, so that `rules test` shows that it can fire."));
    }
  }
  const files = policy.files.map((path) => ({ path, rules: own.filter(({ place }) => place.path === path).length }));
  return { files, rules: own.length, errors, warnings };
}
