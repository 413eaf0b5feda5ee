import type { FileChange, Side } from "../core/change.ts";
import { touches } from "../core/lines.ts";
import type { Language } from "../syntax/language.ts";
import type { PatternSpec } from "../syntax/literals.ts";
import { findMatches, type Match } from "../syntax/matching.ts";
import { parseSide } from "../syntax/parse.ts";
import { compilePattern, type Pattern, PatternError } from "../syntax/pattern.ts";
import { loadSymbols } from "../syntax/symbols.ts";
import { perSide } from "./side-text.ts";

const compiled = new WeakMap<PatternSpec, Map<Language, Pattern | PatternError>>();

/** Compiles a pattern once for each language. */
export function compiledFor(spec: PatternSpec, language: Language): Pattern | PatternError {
  const byLanguage = compiled.getOrInsertComputed(spec, () => new Map());
  return byLanguage.getOrInsertComputed(language, () => {
    try {
      return compilePattern(spec, language);
    } catch (error) {
      if (error instanceof PatternError) return error;
      throw error;
    }
  });
}

/** Words that some grammar keeps for itself, and may refuse where it takes any other name. */
const RESERVED = new Set(
  `abstract and as assert async await begin break case catch chan class const continue def default defer del delete do done
  elif else elsif end enum esac except export extends fi final finally fn for foreach from fun func function global go goto
  guard if impl implements import in instanceof interface is lambda let loop map match module mut namespace new not or
  package pass private protected pub public raise range rescue return select sizeof static struct switch then throw throws
  trait try type typedef typeof unless until use using val var void when where while with yield`.split(/\s+/),
);
const NAME = /(?<![\w$\\#@])[A-Za-z]\w*(?![\w"'])/g;
const MAX_SHAPES = 10_000;
/** The ids of the languages in which each shape is known to parse. */
const soundShapes = new Map<string, readonly string[]>();

/** The pattern with its names made alike, since `a.b($X)` parses wherever `c.d($X)` does. */
function shapeOf(spec: PatternSpec): string {
  const plain = (name: string): string => (RESERVED.has(name) ? name : /^[A-Z]/.test(name) ? "X" : "x");
  return JSON.stringify(spec, (key, value) =>
    key === "pattern" && typeof value === "string" ? value.replace(NAME, plain) : value,
  );
}

/** Compiling takes a millisecond, and most of a large rule set's patterns share a few shapes and match nothing. */
export function parsesInAny(spec: PatternSpec, languages: readonly Language[]): boolean {
  const shape = shapeOf(spec);
  if (languages.some(({ id }) => soundShapes.get(shape)?.includes(id))) return true;
  const language = languages.find((each) => !(compiledFor(spec, each) instanceof PatternError));
  if (language && soundShapes.size < MAX_SHAPES)
    soundShapes.set(shape, [...(soundShapes.get(shape) ?? []), language.id]);
  return language !== undefined;
}

const searched = perSide(() => new WeakMap<PatternSpec, readonly Match[]>());

/** The matches that the change touches. They are kept, so that one search can serve all the rules of a file. */
export async function touchedMatches(file: FileChange, side: Side, specs: readonly PatternSpec[]): Promise<Match[]> {
  const known = searched(file, side);
  const source = specs.some((spec) => !known.has(spec)) ? await parseSide(file, side) : null;
  if (source) {
    const usable = specs.filter(
      (spec) => !known.has(spec) && !(compiledFor(spec, source.language) instanceof PatternError),
    );
    const found = findMatches(
      source,
      usable.map((spec) => compiledFor(spec, source.language) as Pattern),
      (range) => touches(file, side, range),
    );
    for (const [index, spec] of usable.entries()) known.set(spec, found[index] ?? []);
    // A finding names its symbol, and by then the tree may have been dropped.
    if (found.some((matches) => matches.length > 0)) await loadSymbols(source);
  }
  return specs.flatMap((spec) => known.get(spec) ?? []);
}
