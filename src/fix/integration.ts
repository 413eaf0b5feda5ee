import { createPatch } from "diff";
import type { Misfit } from "../core/fixer.ts";
import type { Bench, CheckResult } from "./bench.ts";
import { fenced } from "./briefing.ts";
import { drop, type Patch, propose, type Tally } from "./proposal.ts";
import { failed } from "./target.ts";

/** A tree that passes the checks, and the patches that made it. */
export interface Integrated {
  readonly tree: string;
  readonly patches: readonly Patch[];
}

const LONGEST_DIFF = 12_000;

export function diffOf({ edits }: Patch): string {
  const diffs = edits.map(({ path, before, after }) =>
    createPatch(path, before ?? "", after ?? "", "", "", { maxEditLength: 2000 }),
  );
  return fenced(diffs.join("").slice(0, LONGEST_DIFF));
}

export async function applyAll(bench: Bench, tree: string, patches: readonly Patch[]): Promise<string | Misfit> {
  let result: string | Misfit = tree;
  for (const { edits } of patches) if (typeof result === "string") result = await bench.apply(result, edits);
  return result;
}

/** The first check that passes on `from` and fails on `to`. `from` is checked only if something fails. */
async function brokenCheck(bench: Bench, from: string, to: string): Promise<CheckResult | undefined> {
  const results = await bench.check(to);
  if (results.every(({ passed }) => passed)) return undefined;
  const before = await bench.check(from);
  return results.find(({ passed }, index) => !passed && before[index]?.passed);
}

/**
 * Adds the patches that keep the checks passing: all at once if they do, or else by halves. With `retry`, a patch that
 * fails alone goes back to the fixer once.
 */
export async function integrate(
  bench: Bench,
  done: Integrated,
  patches: readonly Patch[],
  tally: Tally,
  retry: boolean,
): Promise<Integrated> {
  const [patch] = patches;
  if (patch === undefined) return done;
  const tree = await applyAll(bench, done.tree, patches);
  const broken = typeof tree === "string" ? await brokenCheck(bench, done.tree, tree) : undefined;
  if (typeof tree === "string" && !broken) return { tree, patches: [...done.patches, ...patches] };
  if (patches.length > 1) {
    const half = patches.length >> 1;
    const first = await integrate(bench, done, patches.slice(0, half), tally, retry);
    return integrate(bench, first, patches.slice(half), tally, retry);
  }
  if (broken) {
    const lesson = `Its patch:\n${diffOf(patch)}\nWith it, \`${broken.command}\` failed:\n${fenced(broken.output)}`;
    drop(patch, failed("checks", broken.command), lesson, tally);
  } else if (typeof tree !== "string" && tree.misfit === "encoding") {
    const reason = `it writes a line that is not ASCII to ${tree.path}, which is not UTF-8`;
    drop(patch, failed("refused", reason), `It was refused, because ${reason}.`, tally);
  } else {
    drop(patch, failed("conflict"), "Another fix changed the same lines, and may have dealt with the items.", tally);
  }
  if (!retry || !bench.fixer) return done;
  const second = await propose(bench, done.tree, { targets: [...patch.claims.keys()], suggested: false }, tally);
  return integrate(bench, done, second ? [second] : [], tally, false);
}
