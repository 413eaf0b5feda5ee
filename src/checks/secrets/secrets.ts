import type { FileChange, LineRange, Side } from "../../core/change.ts";
import { changedRanges, mergeRanges, textOf, touches } from "../../core/lines.ts";
import { countWhile } from "../../core/lists.ts";
import { lineStarts } from "../side-text.ts";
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

async function scan(file: FileChange, side: Side): Promise<Sighting[]> {
  const changed = changedRanges(file, side);
  if (changed.length === 0) return [];
  const whole = textOf(file, side);
  // A value's name may stand on the line above it, and a key's opening far above.
  const ranges = mayHoldKey(whole)
    ? [{ line: 1, endLine: lineStarts(file, side).length }]
    : mergeRanges(changed.map(({ line, endLine }) => ({ line: Math.max(1, line - 1), endLine })));
  const offsets = lineStarts(file, side);
  const [numbers, starts]: [number[], number[]] = [[], []];
  let text = "";
  for (const { line, endLine } of ranges) {
    const first = offsets[line - 1] ?? whole.length;
    for (let number = line; number <= endLine; number++) {
      numbers.push(number);
      starts.push(text.length + (offsets[number - 1] ?? whole.length) - first);
    }
    const part = whole.slice(first, offsets[endLine]);
    text += part.endsWith("\n") ? part : `${part}\n`;
  }
  const lineAt = (offset: number): number => numbers[countWhile(starts, (start) => start <= offset) - 1] as number;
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
  return scans[side].getOrInsertComputed(file, () => scan(file, side));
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
