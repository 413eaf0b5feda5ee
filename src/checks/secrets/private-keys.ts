import { type Setting, type Span, spanOf } from "./span.ts";
import { looksRandom } from "./values.ts";

const OPENING = /----[- ]?BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?[- ]?----/g;
/** Escapes are matched only to be passed over, so that masking never takes the `n` from a `\n`. */
const RUN = /\\+[nrt]?|([A-Za-z\d/][A-Za-z\d+/]*={0,2}|\+[A-Za-z\d+/]+={0,2})/g;
const LONE_LINE = /^[ \t"'`#*>]{0,40}([A-Za-z\d+/]{60,76}={0,2})(?=[\\nr"'` +,;]{0,12}$)/gm;
/** How much may stand between two lines of a key: headers, quotes, or a call such as `.append(`. */
const LONGEST_GAP = 300;

/** The kind of a line that may be part of a key, or as well of a certificate or a picture. */
export const ENCODED_LINE = "encoded line";

export function mayHoldKey(text: string): boolean {
  return text.includes("PRIVATE KEY");
}

/** The encoded lines that follow an opening line, however the program quotes and joins them. */
function encodedRuns(body: string, closed: boolean): { start: number; end: number }[] {
  const runs: { start: number; end: number }[] = [];
  for (const { 1: run, index } of body.matchAll(RUN)) {
    const last = runs.at(-1);
    const gap = body.slice(last?.end ?? 0, index);
    if (gap.length > LONGEST_GAP) break;
    if (run === undefined) continue;
    const continues = closed && last !== undefined && !/\w/.test(gap.replace(/\\[nrt]/g, ""));
    const long = run.length >= 32 && (last !== undefined || /^MI|^b3Bl/.test(run) || looksRandom(run));
    if (long || (continues && run !== "append")) runs.push({ start: index, end: index + run.length });
  }
  return runs;
}

export function privateKeySpans(text: string, setting: Setting): Span[] {
  const keys = [...text.matchAll(OPENING)].flatMap((match) => {
    const from = match.index + match[0].length;
    const dashes = text.indexOf("----", from);
    const body = text.slice(from, dashes < 0 ? undefined : dashes);
    const runs = encodedRuns(body, dashes >= 0);
    const size = runs.reduce((sum, run) => sum + run.end - run.start, 0);
    const certain = size >= 60 && !setting.illustrative && !body.slice(0, (runs.at(-1)?.end ?? 0) + 8).includes("...");
    return runs.map(({ start, end }) => ({
      kind: "private key",
      start: from + start,
      end: from + end,
      certain,
      opening: match.index,
    }));
  });
  // A diff or a search hit can show a key's lines without its opening.
  const lone = [...text.matchAll(LONE_LINE)].flatMap((match) => {
    const value = match[1] ?? "";
    return /[a-z]/.test(value) && /[A-Z]/.test(value) && looksRandom(value)
      ? [spanOf(match, value, ENCODED_LINE, false)]
      : [];
  });
  return [...keys, ...lone];
}
