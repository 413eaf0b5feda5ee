import type { FileChange, Side } from "../core/change.ts";
import { textOf, touches } from "../core/lines.ts";
import { countWhile } from "../core/lists.ts";
import { languageOn, lineStarts } from "./side-text.ts";

/** A dotted name and one list of arguments, such as `http.Get($$$)`: the commonest kind of pattern. */
const CALL = /^([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+)\([^()]*\)$/;
/** What may stand between the parts of a name, and the start of a comment or of type arguments, which may too. */
const GAP = String.raw`[\s\\.?]*`;
const ASIDE = "/[/*]|[#<]";
/** A bracket, a simple string, or the start of something that only a parser can see the end of. */
const TOKEN = /[()]|"(?!"")(?:[^"\\\n{]|\\.)*"|'(?!'')(?:[^'\\\n{]|\\.)*'|["'`/#]|<[^\s=]/g;
const LONGEST_CALL = 4000;

/** Finds where the call may start. Its group is set where the call is written plainly, up to its bracket. */
function startsOf(callee: string): RegExp {
  const [first, ...others] = callee.split(".");
  const rest = others.reduceRight(
    (after, word) => `${GAP}(?:${ASIDE}|\\b${word}\\b${after})`,
    `${GAP}(?:${ASIDE}|[[(])`,
  );
  return new RegExp(`\\b${first}\\b(?=(\\.${others.join("\\.")}\\()|${rest})`, "g");
}

/** The offset of the bracket that closes the one at `open` or, in any doubt, the end of the text. */
function endOfCall(text: string, open: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(open, open + LONGEST_CALL).matchAll(TOKEN)) {
    if (token === "(") depth++;
    else if (token === ")") depth--;
    else if (!/^["']./s.test(token)) break;
    if (depth === 0) return open + index;
  }
  return text.length;
}

/**
 * For a pattern that is one call: a test, with no parse, that is true of every file in which the change touches such
 * a call. It spares the many files that make the call only in lines that the change leaves alone. Null for other patterns.
 */
export function callSieveOf(pattern: string): ((file: FileChange, side: Side) => boolean) | null {
  const callee = CALL.exec(pattern.trim())?.[1];
  if (!callee) return null;
  let starts: RegExp | undefined;
  return (file, side) => {
    if (!languageOn(file, side)?.plainCalls) return true;
    starts ??= startsOf(callee);
    const text = textOf(file, side);
    const lineAt = (offset: number): number => countWhile(lineStarts(file, side), (start) => start <= offset);
    return text.matchAll(starts).some(({ 1: plain, index }) => {
      const end = plain ? endOfCall(text, index + callee.length) : text.length;
      return touches(file, side, { line: lineAt(index), endLine: lineAt(end) });
    });
  };
}
