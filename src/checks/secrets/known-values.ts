import type { Span } from "./span.ts";

export type ValueFinder = (text: string) => Span[];

/** Masking a short word or number wherever it occurs would damage the code and hide nothing. */
function isDistinctive(value: string): boolean {
  return value.length >= 12 || (value.length >= 6 && !/^(?:[A-Za-z]+|\d+)$/.test(value));
}

/** Finds any of the values in one pass, however many there are and however alike (Aho and Corasick's automaton). */
export function valueFinder(candidates: readonly string[]): ValueFinder {
  let growing = [...new Set(candidates.filter(isDistinctive))].map((value) => ({ value, state: 0 }));
  if (growing.length === 0) return () => [];
  const edges = new Map<number, number>();
  const fallbacks = [0];
  /** For each state, the length of the longest value that ends there. */
  const lengths = [0];
  const edge = (state: number, code: number): number => state * 0x10000 + code;
  const step = (from: number, code: number): number => {
    for (let state = from; ; state = fallbacks[state] as number) {
      const next = edges.get(edge(state, code));
      if (next !== undefined || state === 0) return next ?? 0;
    }
  };
  // Level by level, so that a state's fallback, which is always shallower, is complete before it.
  for (let depth = 0; growing.length > 0; depth++) {
    for (const each of growing) {
      const code = each.value.charCodeAt(depth);
      const key = edge(each.state, code);
      if (!edges.has(key)) {
        const fallback = depth === 0 ? 0 : step(fallbacks[each.state] as number, code);
        edges.set(key, fallbacks.push(fallback) - 1);
        lengths.push(lengths[fallback] as number);
      }
      each.state = edges.get(key) as number;
      if (each.value.length === depth + 1) lengths[each.state] = depth + 1;
    }
    growing = growing.filter(({ value }) => value.length > depth + 1);
  }
  return (text) => {
    const spans: Span[] = [];
    for (let end = 1, state = 0; end <= text.length; end++) {
      state = step(state, text.charCodeAt(end - 1));
      const length = lengths[state] as number;
      if (length > 0) spans.push({ kind: "value", start: end - length, end, certain: true });
    }
    return spans;
  };
}
