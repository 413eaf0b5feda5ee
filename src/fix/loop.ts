import { left, type Verdict } from "./target.ts";

export type Stop = "clean" | "no-progress" | "repeat" | "limit";

/** The fix loop, as data. Its targets are those that it starts with: a later review never adds one. */
export interface Loop {
  /** Counts those of earlier runs on the same pull request. */
  readonly rounds: number;
  readonly maxRounds: number;
  /** The best tree so far. Any but the first has passed the checks and its review. */
  readonly tree: string;
  /** Every tree that was kept or tried. */
  readonly seen: readonly string[];
  /** A failed target is tried again while the loop goes on. */
  readonly verdicts: ReadonlyMap<string, Verdict>;
  /** The targets of the next round. Empty once stopped. */
  readonly open: readonly string[];
  readonly stop: Stop | null;
}

export interface RoundResult {
  /** The tree with all of the round's patches, before any was dropped. Null if there was none. */
  readonly tried: string | null;
  /** The tree with the patches that held. */
  readonly tree: string;
  readonly verdicts: ReadonlyMap<string, Verdict>;
  /** A patch that may have held a good fix was dropped, and another attempt would differ. */
  readonly promising: boolean;
}

export function startLoop(ids: readonly string[], tree: string, rounds: number, maxRounds: number): Loop {
  const stop = ids.length === 0 ? "clean" : rounds >= maxRounds ? "limit" : null;
  const verdicts = new Map(ids.map((id) => [id, left("limit")]));
  return { rounds, maxRounds, tree, seen: [tree], verdicts, open: stop ? [] : ids, stop };
}

export function advance(loop: Loop, result: RoundResult): Loop {
  if (loop.stop) return loop;
  const verdicts = new Map(loop.verdicts);
  const isNew = !loop.seen.includes(result.tree);
  const improved = isNew && loop.open.some((id) => result.verdicts.get(id)?.state === "fixed");
  for (const id of loop.open) {
    const verdict = result.verdicts.get(id);
    // Nothing is fixed by a tree that is not kept.
    if (verdict && (verdict.state !== "fixed" || improved)) verdicts.set(id, verdict);
  }
  const isOpen = ({ state, cause }: Verdict): boolean => state === "failed" || cause === "limit";
  const open = loop.open.filter((id) => isOpen(verdicts.get(id) as Verdict));
  const rounds = loop.rounds + 1;
  const stops: readonly [Stop, boolean][] = [
    ["clean", open.length === 0],
    ["repeat", !improved && result.tried !== null && loop.seen.includes(result.tried)],
    ["limit", rounds >= loop.maxRounds],
    ["no-progress", !improved && !result.promising],
  ];
  const stop = stops.find(([, holds]) => holds)?.[0] ?? null;
  const seen = [...loop.seen, result.tree, ...(result.tried === null ? [] : [result.tried])];
  return { ...loop, rounds, tree: improved ? result.tree : loop.tree, seen, verdicts, open: stop ? [] : open, stop };
}
