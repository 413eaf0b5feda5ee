import { PlumblineError } from "../core/error.ts";
import type { Category, Priority } from "../core/priority.ts";
import type { Place } from "../core/review.ts";
import { BUILT_IN, BUILT_IN_PREFIX } from "../policy/built-in.ts";
import { type Policy, policyFromText } from "../policy/policy.ts";
import type { Rule } from "../policy/rule.ts";
import { didYouMean } from "../policy/spelling.ts";
import { asksModel } from "./trial.ts";

/** A rule at a glance. */
export interface RuleSummary {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly priority: Priority;
  readonly category: Category;
  readonly mode: "enforce" | "shadow" | "off";
  readonly blocks: boolean;
  /** What decides: its triggers alone, a question about each match, or a question about each change. */
  readonly kind: "trigger" | "question" | "checklist";
  readonly scope: readonly string[];
  readonly languages: readonly string[];
  readonly builtIn: boolean;
  readonly pack: string | null;
  readonly source: Rule["source"];
  readonly place: Place;
}

export function kindOf(rule: Rule): RuleSummary["kind"] {
  return rule.triggers.length === 0 ? "checklist" : asksModel(rule) ? "question" : "trigger";
}

export function summaryOf(rule: Rule, policy: Policy): RuleSummary {
  const { id, name, description, priority, category, blocks, scope, builtIn, source, place } = rule;
  const mode = !policy.rules.includes(rule) ? "off" : rule.shadow ? "shadow" : "enforce";
  const languages = rule.languages.map((language) => language.id);
  const pack = BUILT_IN.find(({ written }) => written.id === id)?.pack ?? null;
  const kind = kindOf(rule);
  return {
    id,
    name,
    description,
    priority,
    category,
    mode,
    blocks,
    kind,
    scope,
    languages,
    builtIn,
    pack,
    source,
    place,
  };
}

/** The policy's rules, then the built-in rules that it leaves off. */
export async function catalogueOf(policy: Policy): Promise<Rule[]> {
  const allOn = Object.fromEntries(BUILT_IN.map(({ written }) => [written.id, "on"]));
  const { rules } = await policyFromText(JSON.stringify({ settings: { "built-in": allOn } }));
  const on = new Set(policy.rules.map(({ id }) => id));
  return [...policy.rules, ...rules.filter(({ id }) => !on.has(id))];
}

/** By id in any letter case, or by the start of one followed by `*`. A built-in rule's prefix may be left out. */
export function rulesNamed(name: string, rules: readonly Rule[]): Rule[] {
  const wanted = name.toLowerCase();
  if (wanted.endsWith("*")) return rules.filter(({ id }) => id.toLowerCase().startsWith(wanted.slice(0, -1)));
  const rule =
    rules.find(({ id }) => id === name) ??
    rules.find(({ id }) => [wanted, BUILT_IN_PREFIX + wanted].includes(id.toLowerCase()));
  return rule ? [rule] : [];
}

export function adviceOnRule(name: string, rules: readonly Rule[]): string {
  const guess = didYouMean(
    name,
    rules.map(({ id }) => id),
  );
  return guess.endsWith("?") ? guess : "`plumbline rules list --all` shows every rule's id.";
}

/** The rules that a user names, whether or not they are on. */
export async function chooseRules(names: readonly string[], policy: Policy): Promise<Rule[]> {
  const all = await catalogueOf(policy);
  const chosen = names.flatMap((name) => {
    const found = rulesNamed(name, all);
    if (found.length > 0) return found;
    throw new PlumblineError(`No rule has the id "${name}"`, adviceOnRule(name, all));
  });
  return [...new Set(chosen)];
}
