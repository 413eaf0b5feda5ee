const TOKEN =
  /\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?[a-zA-Z-]*[:)]|\(\?P?<\w+>|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{\d)/;
const MAY_BE_ABSENT = /^(?:[*?]|\{0)/;
const LITERAL = /^(?:\\[^a-zA-Z\d]|[^\\.^$[()|])$/u;
const FLAGS = /^\(\?[a-zA-Z-]*\)$/;

const shortest = (texts: readonly string[]): number => Math.min(...texts.map((text) => text.length));

/** Texts of which every match holds at least one, letter case aside. Null when none can be named. */
function requiredLiterals(pattern: string): string[] | null {
  if (/\\[Q\d]/.test(pattern)) return null;
  // Flags are read elsewhere, and a quantifier after them belongs to what stands before them.
  const tokens = (pattern.match(TOKEN) ?? []).filter((token) => !FLAGS.test(token));
  let next = 0;

  function sequence(): string[] | null {
    const candidates: string[][] = [];
    let run = "";
    while (next < tokens.length && tokens[next] !== "|" && tokens[next] !== ")") {
      const token = tokens[next++] as string;
      const group = token.startsWith("(") ? alternatives() : null;
      let [repeated, optional] = [false, false];
      for (; QUANTIFIER.test(tokens[next] ?? ""); next++) {
        [repeated, optional] = [true, optional || MAY_BE_ABSENT.test(tokens[next] as string)];
      }
      const literal = LITERAL.test(token) && !optional;
      if (literal) run += token.replace(/^\\/, "");
      if (group && !optional) candidates.push(group);
      if (literal && !repeated) continue;
      if (run) candidates.push([run]);
      run = "";
    }
    if (run) candidates.push([run]);
    return candidates.sort((a, b) => shortest(b) - shortest(a))[0] ?? null;
  }

  function alternatives(): string[] | null {
    const branches = [sequence()];
    while (tokens[next++] === "|") branches.push(sequence());
    return branches.includes(null) ? null : (branches as string[][]).flat();
  }

  return alternatives();
}

/** A quick test that is true of every text in which the RE2 pattern matches. */
export function prefilterOf(pattern: string): (text: string) => boolean {
  const literals = requiredLiterals(pattern);
  if (!literals) return () => true;
  if (!/\(\?[a-zA-Z]*i/.test(pattern)) return (text) => literals.some((literal) => text.includes(literal));
  const folded = new RegExp(literals.map(RegExp.escape).join("|"), "iu");
  return (text) => folded.test(text);
}

/** Tokens that can match a line break, or that change what `.`, `^` and `$` mean. */
const MAY_SPAN_LINES = /^\[\^|^\(\?[a-zA-Z-]*[smx]|\\[^\W_bwdSt]|\[:|\\t-|[^ -~]/;

/** True only if the pattern describes a whole text, from `^` to `$`, that has no line break. */
export function isOneWholeLine(pattern: string): boolean {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  const second = tokens.slice(1).find((token) => !FLAGS.test(token));
  if (tokens[0] !== "^" || tokens.at(-1) !== "$" || QUANTIFIER.test(second ?? "")) return false;
  let depth = 0;
  return tokens.every((token) => {
    if (token.startsWith("(") && !FLAGS.test(token)) depth++;
    if (token === ")") depth--;
    return !MAY_SPAN_LINES.test(token) && (token !== "|" || depth > 0);
  });
}

/** What JavaScript takes but RE2 may not: other groups and escapes, large counts, and some classes. */
const DOUBTFUL =
  /\(\?(?!:)|\\[^\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7ebBdDsSwWnrt]|\{\d*,?\d{3}|\{\d.*\{\d|\[\^?\]|\[:|\[.*\\b|-\\[dDsSwW]/s;

/** True only for a pattern that RE2 is sure to take, so that the engine need not be loaded to check it. */
export function plainlyValid(pattern: string): boolean {
  const body = pattern.replace(/^\(\?[ims]+\)/, "");
  if (DOUBTFUL.test(body.replaceAll("\\\\", "x"))) return false;
  try {
    // Compiled, never run.
    new RegExp(
      body.replace(/\\\\|\\["'#=:<>@!&%,;`~_]/g, (escaped) => (escaped === "\\\\" ? escaped : escaped.slice(1))),
      "u",
    );
    return true;
  } catch {
    return false;
  }
}
