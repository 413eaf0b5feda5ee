import type { Language } from "./language.ts";

const MOST_SPELLINGS = 32;
const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const MANY = String.raw`(?:\$\$\$|µµµ)(?:[A-Z_][A-Z0-9_]*)?`;
const PLACES = new RegExp(
  String.raw`${STRING}|${MANY}\s*,\s*|,\s*${MANY}(?=\s*[)\]}])|(?<=[\w)\]])\.(?=[A-Za-z_$])`,
  "g",
);

function otherSpelling(language: Language, piece: string): string | null {
  if (piece === ".") return language.spellings?.includes("optional-chain") ? "?." : null;
  // ast-grep wants the comma beside a `$$$` even where that stands for nothing.
  if (!/^["']/.test(piece)) return "";
  const inner = piece.slice(1, -1);
  if (!language.spellings?.includes("quotes") || /["']|#\{/.test(inner)) return null;
  return piece.startsWith("'") ? `"${inner}"` : `'${inner}'`;
}

/** The pattern, then the other ways to write the code that it means. */
export function spellingsOf(language: Language, pattern: string): string[] {
  const choices = [...pattern.matchAll(PLACES)]
    .flatMap(({ 0: piece, index }) => {
      const other = otherSpelling(language, piece);
      return other === null ? [] : [{ index, piece, other }];
    })
    // Where there are too many, those that matter least are left as written.
    .sort(
      (a, b) => Number(b.other === "") - Number(a.other === "") || Number(a.piece === ".") - Number(b.piece === "."),
    )
    .slice(0, Math.log2(MOST_SPELLINGS))
    .sort((a, b) => b.index - a.index);
  let spellings = [pattern];
  for (const { index, piece, other } of choices) {
    spellings = spellings.flatMap((text) => [text, text.slice(0, index) + other + text.slice(index + piece.length)]);
  }
  return spellings;
}
