import { linesOf } from "../core/lines.ts";

/** Models change case, spacing, markup and the width of punctuation when they quote; they must keep the words. */
const WORD_PART = /[\p{L}\p{N}]/gu;
const ADDRESS = /\]\([^()\s]*\)/g;
const SHORTEST_QUOTE = 4;
/** Code spans are matched so that a full stop inside one ends no sentence. */
const BOUNDARY =
  /`[^`\n]+`|(?<ends>(?<!\b(?:e\.g|i\.e|etc|vs|cf))[.!?]+[*_)"']*(?=\s)|[。！？]+)|(?<breaks>\n(?=[ \t>]*(?:\n|[-*+] |\d+[.)] |[#|・●]|```))|(?<=^(?:#|[ \t]*```).{0,200})\n)/gm;
const MARKER = /^(?:[\s>#・●]|[-*+] |\d+[.)] |\[[ x]\] )*/;

function wordsOf(text: string): { letters: string; offsets: number[] } {
  const offsets: number[] = [];
  let letters = "";
  for (const { 0: character, index } of text
    .replace(ADDRESS, (address) => " ".repeat(address.length))
    .matchAll(WORD_PART)) {
    letters += character.normalize("NFKC").toLowerCase();
    while (offsets.length < letters.length) offsets.push(index);
  }
  return { letters, offsets };
}

/** The whole sentences of `text` that hold the quote, and the line (from 1) where they start. `…` may skip words. */
export function findQuote(text: string, quote: string): { line: number; sentence: string } | null {
  const parts = quote
    .split(/…|\.{3}/)
    .map((part) => wordsOf(part).letters)
    .filter(Boolean);
  if (parts.join("").length < SHORTEST_QUOTE) return null;
  const { letters, offsets } = wordsOf(text);
  let [first, next] = [-1, 0];
  for (const part of parts) {
    const at = letters.indexOf(part, next);
    if (at < 0) return null;
    if (first < 0) first = at;
    next = at + part.length;
  }
  const [from = 0, to = 0] = [offsets[first], offsets[next - 1]];
  const cuts = [...text.matchAll(BOUNDARY)]
    .filter(({ groups }) => groups?.ends ?? groups?.breaks)
    .map((match) => match.index + match[0].length);
  const start = cuts.findLast((cut) => cut <= from) ?? 0;
  const written = text.slice(
    start,
    cuts.find((cut) => cut > to),
  );
  const marker = MARKER.exec(written)?.[0] ?? "";
  return {
    line: linesOf(`${text.slice(0, start)}${marker}.`).length,
    sentence: written
      .slice(marker.length)
      .replace(/\n[ \t>]*/g, " ")
      .trim(),
  };
}
