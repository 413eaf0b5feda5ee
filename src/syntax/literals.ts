/** An ast-grep rule object, as a user wrote it. */
export type RuleObject = Readonly<Record<string, unknown>>;

/** One pattern or a whole ast-grep rule. Constraints are keyed by metavariable, with or without the `$`. */
export type PatternSpec = ({ readonly pattern: string } | { readonly rule: RuleObject }) & {
  readonly constraints?: Readonly<Record<string, RuleObject>> | undefined;
  readonly utils?: Readonly<Record<string, RuleObject>> | undefined;
};

/** Alternatives: a text can match only if it has every word of one of them. `[[]]` rules nothing out. */
export type Literals = readonly (readonly string[])[];

export const RELATIONS = ["has", "inside", "follows", "precedes"];
const MOST_ALTERNATIVES = 64;

export function isRuleObject(value: unknown): value is RuleObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function ruleLiterals(rule: unknown): Literals {
  if (!isRuleObject(rule)) return [[]];
  const parts = [...RELATIONS.map((key) => rule[key]), ...(Array.isArray(rule.all) ? rule.all : [])].map(ruleLiterals);
  if (typeof rule.pattern === "string") parts.unshift([rule.pattern.replace(/[$µ]+\w*/g, " ").match(/\w+/g) ?? []]);
  if (Array.isArray(rule.any) && rule.any.length > 0) parts.push(rule.any.flatMap(ruleLiterals));
  return parts.reduce<Literals>(
    (sofar, part) =>
      sofar.length * part.length > MOST_ALTERNATIVES ? sofar : sofar.flatMap((a) => part.map((b) => [...a, ...b])),
    [[]],
  );
}

/** Read from the pattern's text alone: it needs no grammar, and holds for every language. */
export function literalsOf(spec: PatternSpec): Literals {
  return ruleLiterals("pattern" in spec ? spec : spec.rule);
}

let last = { text: "", words: new Set<string>() };

/** False only if no match is possible. Asking about one text many times in a row reads it once. */
export function mayMatch(literals: Literals, text: string): boolean {
  if (last.text !== text) last = { text, words: new Set(text.match(/\w+/g)) };
  return literals.some((words) => words.every((word) => last.words.has(word)));
}
