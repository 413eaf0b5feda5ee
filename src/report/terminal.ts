import { eastAsianWidth } from "get-east-asian-width";

/** Controls, line separators and the marks that reorder text: a terminal obeys them all. */
const OBEYED = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;
const ASCII = /^[ -~]*$/;
/** Chinese and Japanese have no spaces: a line may break after any character, but not before its punctuation. */
const WORD =
  /[\u2e80-\u9fff\uff00-\uffef][、。，：；！？）」』ー]* *|[^ \u2e80-\u9fff\uff00-\uffef]+[、。，：；！？）」』]* *| +/gu;

/** One line as it can safely be shown: a tab is four spaces, and any other control is spelt out. */
export function printable(line: string): string {
  return line.replace(OBEYED, (character) =>
    character === "\t" ? "    " : `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

function cellsOf(character: string): number {
  return ZERO_WIDTH.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) as number);
}

/** How many cells a printable text takes. */
export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : [...text].reduce((sum, character) => sum + cellsOf(character), 0);
}

/** Cuts a printable text to `width` cells. */
export function clipped(text: string, width: number): string {
  let used = 0;
  let kept = 0;
  for (const character of text) {
    used += cellsOf(character);
    if (used > width) return `${text.slice(0, kept)}…`;
    if (used < width) kept += character.length;
  }
  return text;
}

/** Prose as printable lines of at most `width` cells. A longer word stays whole, so that paths and links still work. */
export function wrapped(prose: string, width: number): string[] {
  return prose.split(/\r?\n/).flatMap((paragraph) => {
    const lines = [""];
    let used = 0;
    for (const [word] of printable(paragraph).matchAll(WORD)) {
      if (used > 0 && used + widthOf(word.trimEnd()) > width) {
        lines.push("");
        used = 0;
      }
      lines[lines.length - 1] += word;
      used += widthOf(word);
    }
    return lines.map((line) => line.trimEnd());
  });
}

/** Several lines as they can safely be shown. */
export function printableText(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
