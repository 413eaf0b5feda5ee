import { indexOfWord } from "./names.ts";

// A search gives lines, and parsing every file that has one would take seconds. These guesses choose the files to
// parse, and the parser has the last word.

const DECLARING =
  /\b(def|fn|fun|func|function\*?|class|interface|struct|union|enum|trait|type|module|object|record|protocol|const|let|var|val|static|define|typealias|macro_rules!)\s+(self\.|\([^()]*\)\s*|<.*>\s*|\w+\.)?$/;
const TYPED = /^\s*[\w@][\w<>[\],.?*&:@ \t]*[\w>\]?*&]([ \t]+[*&]*|::)$/;
const STATEMENT =
  /\b(return|new|await|else|throw|yield|raise|if|in|not|and|or|case|go|defer|assert|with|import)\b|\w: /;
const ASSIGNED_FUNCTION = /^\s*[:=]\s*(async\b|function\b|\([^()]*\)\s*(:.*)?=>|\w+\s*=>|\($)/;

export function looksLikeDefinition(line: string, name: string): boolean {
  const at = indexOfWord(line, name);
  if (at < 0 || isComment(line)) return false;
  const [before, after] = [line.slice(0, at), line.slice(at + name.length)];
  if (DECLARING.test(before)) return !/^\s*import\b/.test(before) && !/^\s+(const|let|var)\s+$/.test(before);
  if (TYPED.test(before) && !STATEMENT.test(before)) {
    return /^\s*(<.*>)?\(/.test(after)
      ? !/^\s+[\w:]+::$/.test(before)
      : /^\s*(=[^=]|\{\s*get\b)/.test(after) && /^[A-Z]/.test(name);
  }
  if (before === "} ") return after.startsWith(";");
  if (!/^\s*((module\.)?exports\.)?$/.test(before)) return false;
  if (ASSIGNED_FUNCTION.test(after) || /^\s+(struct|interface)\b/.test(after)) return true;
  if (/^[A-Z]/.test(name) && /^(\s+\w+|:[^=]+)?\s*=[^=>]/.test(after)) return true;
  // A method, or one in a Go or TypeScript interface.
  return /^(<.*>)?\(([^()"'`]*\)\s*(\{|:|[\w(*[])|[a-z]\w* [\w*[])/.test(after);
}

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$|#))/.test(line);
}

/** Also a name on a line of its own, as in a long import. */
export function looksLikeImport(line: string): boolean {
  return /^\s*(import\b|from\s+\S+\s+import\b|(pub\s+)?use\s|using\s+[\w.]+;|export\s+(type\s+)?[{*]|(type )?\w+,?\s*$)/.test(
    line,
  );
}

/** Empties the strings on a line, but for those with code in them. */
export function withoutStrings(line: string): string {
  return line.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, (text) => (text.includes("{") ? text : '""'));
}
