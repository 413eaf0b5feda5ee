import type { FileChange, Side } from "../core/change.ts";
import { digest } from "../core/digest.ts";
import { linesOf, textOf } from "../core/lines.ts";
import type { Draft } from "../core/outcome.ts";
import type { Finding } from "../core/review.ts";
import { sourceOn } from "../syntax/parse.ts";
import { type CodeSymbol, loadSymbols, symbolAt } from "../syntax/symbols.ts";
import { squeeze } from "./grounding.ts";

/** What a finding takes from the code. */
export type Identity = Pick<Finding, "id" | "symbol" | "quote" | "excerpt">;

const EXCERPT_MARGIN = 2;

interface Reading {
  readonly lines: readonly string[];
  readonly symbolAt: (line: number) => CodeSymbol | null;
  /** How many lines with the same code come before this one in its symbol. */
  readonly occurrence: (line: number, symbol: CodeSymbol | null) => number;
}

async function read(file: FileChange, side: Side): Promise<Reading> {
  const lines = linesOf(textOf(file, side));
  const source = sourceOn(file, side);
  if (source) await loadSymbols(source);
  const counted = new Map<number, { next: number; seen: Map<string, number>; counts: Map<number, number> }>();
  return {
    lines,
    symbolAt: (line) => (source ? symbolAt(source, line) : null),
    occurrence(line, symbol) {
      const start = symbol?.line ?? 1;
      const state = counted.getOrInsertComputed(start, () => ({ next: start, seen: new Map(), counts: new Map() }));
      for (; state.next <= line; state.next++) {
        const code = squeeze(lines[state.next - 1] ?? "");
        const before = state.seen.get(code) ?? 0;
        state.counts.set(state.next, before);
        state.seen.set(code, before + 1);
      }
      return state.counts.get(line) ?? 0;
    },
  };
}

/** Identifies the drafts of one masked file, or those of the whole change when `file` is null. */
export async function identify(drafts: readonly Draft[], file: FileChange | null): Promise<Identity[]> {
  const readings: Partial<Record<Side, Reading>> = {};
  const taken = new Map<string, number>();
  const identities: Identity[] = [];
  for (const { rule, guideline, path, side, line, endLine } of drafts) {
    let place: unknown[] = [];
    let code: Omit<Identity, "id"> = { symbol: null, quote: null, excerpt: null };
    if (file && line !== null) {
      const reading = readings[side] ?? (await read(file, side));
      readings[side] = reading;
      const symbol = reading.symbolAt(line);
      const quote = reading.lines.slice(line - 1, endLine ?? line).join("\n");
      const start = Math.max(1, line - EXCERPT_MARGIN);
      const text = reading.lines.slice(start - 1, (endLine ?? line) + EXCERPT_MARGIN).join("\n");
      code = { symbol: symbol?.name ?? null, quote, excerpt: { line: start, text } };
      place = [side, code.symbol, squeeze(quote), reading.occurrence(line, symbol)];
    }
    // Two findings of one kind on the same code are told apart by their order.
    const base = digest([rule ?? guideline?.sentence ?? null, path, ...place], 16);
    const twins = taken.get(base) ?? 0;
    taken.set(base, twins + 1);
    identities.push({ id: twins === 0 ? base : digest([base, twins], 16), ...code });
  }
  return identities;
}
