import type { Span } from "./span.ts";

export type ValueFinder = (text: string) => Span[];

const SHORTEST = 6;
const SLOTS = 0xffff;

/** Masking a short word or number wherever it occurs would damage the code and hide nothing. */
function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST && (value.length >= 12 || !/^(?:[A-Za-z]+|\d+)$/.test(value));
}

/** Each step pushes older characters out of the mask, so that a slot depends on the last six alone. */
function roll(slot: number, code: number): number {
  return ((slot << 3) ^ code) & SLOTS;
}

/** Finds any of the values in one pass, however many there are. */
export function valueFinder(candidates: readonly string[]): ValueFinder {
  const values = new Set(candidates.filter(isDistinctive));
  if (values.size === 0) return () => [];
  const slots = new Uint8Array(SLOTS + 1);
  const lengths = new Map<string, Set<number>>();
  for (const value of values) {
    const head = value.slice(0, SHORTEST);
    slots[head.split("").reduce((slot, character) => roll(slot, character.charCodeAt(0)), 0)] = 1;
    lengths.set(head, (lengths.get(head) ?? new Set<number>()).add(value.length));
  }
  return (text) => {
    const spans: Span[] = [];
    let slot = 0;
    for (let index = 0; index < text.length; index++) {
      slot = roll(slot, text.charCodeAt(index));
      if (slots[slot] === 0) continue;
      const start = index + 1 - SHORTEST;
      for (const length of lengths.get(text.slice(start, index + 1)) ?? []) {
        const end = start + length;
        if (end <= text.length && values.has(text.slice(start, end)))
          spans.push({ kind: "value", start, end, certain: true });
      }
    }
    return spans;
  };
}
