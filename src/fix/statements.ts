import { oneLine } from "../report/findings.ts";
import { shortened } from "../report/sanitise.ts";

/** What a fixer says of one item. It proves nothing. */
export interface Statement {
  readonly says: "fixed" | "disputed" | "answered" | null;
  readonly note: string;
}

const LONGEST_NOTE = 500;
/** Agents dress the line up as a list item, or in bold. */
const LINE =
  /^[ \t>*_`-]{0,8}(?:item )?\[?(\d{1,4})[\].):*_` ]{1,8}(fixed|disputed|answered)\b(?:[*_`:：]{1,5}(?=\s|$)|\*\*)?[:：—– -]{0,8}(.*)$/gim;

export function noteOf(text: string): string {
  return shortened(oneLine(text), LONGEST_NOTE);
}

/** One statement for each item. A message with none of the lines that were asked for is taken to be about them all. */
export function statementsIn(message: string, count: number): Statement[] {
  const lines = new Map<number, Statement>();
  for (const [, number, word = "", note = ""] of message.matchAll(LINE)) {
    lines.set(Number(number), { says: word.toLowerCase() as Statement["says"], note: noteOf(note) });
  }
  const otherwise = { says: null, note: lines.size === 0 ? noteOf(message) : "" };
  return Array.from({ length: count }, (_, index) => lines.get(index + 1) ?? otherwise);
}
