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

const SLOTS = 1 << 16;
/** By character code: all bits set for those of `\w`, and none for the rest. */
const IN_WORD = new Int8Array(1 << 16).fill(-1, 48, 58).fill(-1, 65, 91).fill(-1, 95, 96).fill(-1, 97, 123);
/** The words of the last text, by hash: a slot is 1 if one of them falls in it. */
const index = { text: "", slots: new Uint8Array(SLOTS) };

const hashed = (hash: number, code: number): number => (Math.imul(hash, 31) + code) | 0;

/** Most of a long history's bytes pass through this loop and no other, so it has no branch and makes no string. */
function indexWords(text: string): void {
  const slots = index.slots.fill(0);
  index.text = text;
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const inWord = IN_WORD[code] as number;
    slots[hash & ~inWord & (SLOTS - 1)] = 1;
    hash = hashed(hash, code) & inWord;
  }
  slots[hash & (SLOTS - 1)] = 1;
}

function mayBeIndexed(word: string): boolean {
  let hash = 0;
  for (let at = 0; at < word.length; at++) hash = hashed(hash, word.charCodeAt(at));
  return index.slots[hash & (SLOTS - 1)] === 1;
}

/** False only if no match is possible. Asking about one text many times in a row reads it once. */
export function mayMatch(literals: Literals, text: string): boolean {
  if (index.text !== text) indexWords(text);
  return literals.some((words) => words.every(mayBeIndexed));
}
