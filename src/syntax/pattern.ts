import type { NapiConfig } from "@ast-grep/napi";
import { messageOf, PlumblineError } from "../core/error.ts";
import { parseNow } from "./grammars.ts";
import type { Language } from "./language.ts";
import { isRuleObject, type Literals, literalsOf, type PatternSpec, RELATIONS, type RuleObject } from "./literals.ts";
import { contextParses, METAVARIABLE, rulesFor, withSigils } from "./pattern-text.ts";

export interface Pattern {
  readonly language: Language;
  readonly literals: Literals;
  /** The metavariables that it binds, without `$`. */
  readonly captures: readonly string[];
  /** True for one pattern, whose literals all lie inside its match. */
  readonly plain: boolean;
  readonly config: NapiConfig;
}

/** The pattern is not valid in this language, though it may be in another. */
export class PatternError extends PlumblineError {}

const KEYS = [...RELATIONS, ..."pattern kind regex nthChild range all any not matches stopBy field".split(" ")];

function unparsable(language: Language, pattern: string): PatternError {
  return new PatternError(
    `The pattern \`${pattern.trim()}\` does not parse as one piece of ${language.name}.`,
    "Write one whole expression, statement or declaration, with $NAME for a node and $$$ for several.",
  );
}

function alternativesFor(language: Language, pattern: unknown): RuleObject[] {
  if (isRuleObject(pattern) && typeof pattern.context === "string") {
    const context = withSigils(language, pattern.context);
    if (!contextParses(language, context)) throw unparsable(language, pattern.context);
    return [{ pattern: { ...pattern, context } }];
  }
  const rules = typeof pattern === "string" ? rulesFor(language, pattern) : [];
  if (rules.length === 0) throw unparsable(language, typeof pattern === "string" ? pattern : JSON.stringify(pattern));
  return rules;
}

/** Rewrites every pattern in a rule, at any depth. */
function rewrite(language: Language, rule: unknown): unknown {
  if (Array.isArray(rule)) return rule.map((each) => rewrite(language, each));
  if (!isRuleObject(rule)) return rule;
  const { pattern, ...others } = rule;
  const rewritten: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(others)) {
    // ast-grep passes over some unknown keys, and the rule would then match too much.
    if (!KEYS.includes(key)) {
      throw new PatternError(`An ast-grep rule has no key \`${key}\`.`, `Use one of: ${KEYS.join(", ")}.`);
    }
    if (key === "range") rewritten[key] = value;
    else if (key === "nthChild" && isRuleObject(value))
      rewritten[key] = { ...value, ofRule: rewrite(language, value.ofRule) };
    else rewritten[key] = rewrite(language, value);
  }
  if (pattern === undefined) return rewritten;
  return { ...rewritten, all: [{ any: alternativesFor(language, pattern) }, ...[rewritten.all ?? []].flat()] };
}

/** Throws a `PatternError` that says what is wrong, or a `PlumblineError` if the grammar cannot be loaded. */
export function compilePattern(spec: PatternSpec, language: Language): Pattern {
  const rewriteEach = (rules: PatternSpec["utils"]): RuleObject =>
    Object.fromEntries(
      Object.entries(rules ?? {}).map(([name, rule]) => [name.replace(/^\$+/, ""), rewrite(language, rule)]),
    );
  const plain = "pattern" in spec;
  const config = {
    rule: rewrite(language, plain ? { pattern: spec.pattern } : spec.rule),
    constraints: rewriteEach(spec.constraints),
    utils: rewriteEach(spec.utils),
  } as NapiConfig;
  const written = JSON.stringify([plain ? spec.pattern : spec.rule, spec.utils, Object.values(spec.constraints ?? {})]);
  const captures = [...new Set([...written.matchAll(METAVARIABLE)].flatMap((match) => match[2] ?? []))];
  const unbound = Object.keys(config.constraints ?? {}).find((name) => !captures.includes(name));
  if (unbound) {
    throw new PatternError(`The constraint on $${unbound} names no metavariable of the pattern.`, "Correct its name.");
  }
  const empty = parseNow(language, "");
  try {
    empty.find(config);
  } catch (cause) {
    const reason = messageOf(cause).replace(/\s*\n[\s|>-]*/g, " ");
    throw new PatternError(`The rule is not valid for ${language.name}: ${reason}`, "Correct the ast-grep rule.", {
      cause,
    });
  }
  return { language, literals: literalsOf(spec), captures: captures.filter((name) => name[0] !== "_"), plain, config };
}
