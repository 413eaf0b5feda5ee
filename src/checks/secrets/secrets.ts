import type { FileChange, LineRange, Side } from "../../core/change.ts";
import { changedRanges, linesOf, mergeRanges, textOf, touches } from "../../core/lines.ts";
import { assignmentSpans } from "./assignments.ts";
import { mayHoldKey, privateKeySpans } from "./private-keys.ts";
import { secretlintSpans } from "./secretlint.ts";
import { type Span, settingOf } from "./span.ts";
import { tokenSpans } from "./tokens.ts";

export interface Secret extends LineRange {
  /** A noun phrase, such as `GitHub token`. */
  readonly kind: string;
}

interface Sighting extends Secret {
  readonly value: string;
  readonly certain: boolean;
}

/** Everything in a text that may be a secret, the most specific detectors' spans first. Spans may overlap. */
export async function spansIn(text: string, path: string | null): Promise<Span[]> {
  const setting = settingOf(path);
  return [
    ...(await secretlintSpans(text, setting)),
    ...tokenSpans(text, setting),
    ...privateKeySpans(text, setting),
    ...assignmentSpans(text, setting),
  ];
}

/** The index of the last start that is not after `offset`. */
function indexAt(starts: readonly number[], offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] as number) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

async function scan(file: FileChange, side: Side): Promise<Sighting[]> {
  const changed = changedRanges(file, side);
  if (changed.length === 0) return [];
  const whole = textOf(file, side);
  const lines = linesOf(whole);
  // A value's name may stand on the line above it, and a key's opening far above.
  const ranges = mayHoldKey(whole)
    ? [{ line: 1, endLine: lines.length }]
    : mergeRanges(changed.map(({ line, endLine }) => ({ line: Math.max(1, line - 1), endLine })));
  const [numbers, starts]: [number[], number[]] = [[], []];
  let text = "";
  for (const { line, endLine } of ranges) {
    for (let number = line; number <= endLine; number++) {
      numbers.push(number);
      starts.push(text.length);
      text += `${lines[number - 1] ?? ""}\n`;
    }
  }
  const lineAt = (offset: number): number => numbers[indexAt(starts, offset)] as number;
  const spans = await spansIn(text, side === "old" ? (file.oldPath ?? file.path) : file.path);
  return spans.flatMap(({ kind, start, end, certain, opening }) => {
    const endLine = lineAt(start);
    if (!touches(file, side, { line: endLine, endLine })) return [];
    return [{ kind, line: lineAt(opening ?? start), endLine, value: text.slice(start, end), certain }];
  });
}

const scans = {
  new: new WeakMap<FileChange, Promise<Sighting[]>>(),
  old: new WeakMap<FileChange, Promise<Sighting[]>>(),
};

/** What may be a secret on the added (`new`) or removed (`old`) lines, with its value. */
export function sightingsIn(file: FileChange, side: Side): Promise<Sighting[]> {
  const sightings = scans[side].get(file) ?? scan(file, side);
  scans[side].set(file, sightings);
  return sightings;
}

/** The secrets on the added (`new`) or removed (`old`) lines that are sure enough to block: one a line, in order. */
export async function secretsIn(file: FileChange, side: Side): Promise<Secret[]> {
  const byLine = new Map<number, Secret>();
  for (const { kind, line, endLine, certain } of await sightingsIn(file, side)) {
    const known = byLine.get(line);
    if (certain) byLine.set(line, { kind: known?.kind ?? kind, line, endLine: Math.max(endLine, known?.endLine ?? 0) });
  }
  return [...byLine.values()].sort((a, b) => a.line - b.line);
}
