import type { FileChange, Side } from "../core/change.ts";
import { textOf } from "../core/lines.ts";
import { literalsOf, mayMatch, type PatternSpec } from "../syntax/literals.ts";
import { callSieveOf } from "./call-sieve.ts";
import { isOneWholeLine, plainlyValid, prefilterOf } from "./regex-syntax.ts";
import { changedText } from "./side-text.ts";

/** Syntax that ast-grep's regular expressions have and RE2's lack: free spacing, nested classes and further escapes. */
const BEYOND_RE2 = /\(\?[a-zA-Z]*x|(?<!\\)\[(?:\\.|[^\]\\])*\[|\\[uU<>]|\\b\{/;

/** JavaScript's engine backtracks, and its `\w` is narrower than ast-grep's, so it judges only short ASCII lines. */
const PLAIN_LINE = /^[\t -~]{0,200}$/;

function lineTestOf(regex: string, trusted: boolean): (text: string) => boolean {
  const passes = prefilterOf(regex);
  if (!trusted || !plainlyValid(regex)) return passes;
  const unanchored = new RegExp(regex.slice(1, -1));
  return (text) =>
    passes(text) && text.split("\n").some((line) => passes(line) && (!PLAIN_LINE.test(line) || unanchored.test(line)));
}

/**
 * A test, with no parse, that is true of every file in which the change touches a match.
 * `trusted` says that the pattern's regular expression is known not to take exponential time.
 */
export function sieveOf(spec: PatternSpec, trusted: boolean): (file: FileChange, side: Side) => boolean {
  const literals = literalsOf(spec);
  const hasWords = (file: FileChange, side: Side): boolean =>
    literals.some((words) => words.length === 0) || mayMatch(literals, textOf(file, side));
  const touchesCall = "pattern" in spec ? callSieveOf(spec.pattern) : null;
  if (touchesCall) return (file, side) => hasWords(file, side) && touchesCall(file, side);
  const regex = "rule" in spec ? spec.rule.regex : null;
  if (typeof regex !== "string" || BEYOND_RE2.test(regex)) return hasWords;
  // A match of one line is touched only if that very line is changed.
  const [passes, textFor] = isOneWholeLine(regex)
    ? [lineTestOf(regex, trusted), changedText]
    : [prefilterOf(regex), textOf];
  return (file, side) => passes(textFor(file, side)) && hasWords(file, side);
}
