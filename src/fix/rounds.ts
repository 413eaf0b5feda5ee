import pLimit from "p-limit";
import { batchesOf, isSuggested, MOST_BATCHES } from "./batches.ts";
import type { Bench, Stage } from "./bench.ts";
import { applyAll, diffOf, type Integrated, integrate } from "./integration.ts";
import { advance, type Loop, type RoundResult, startLoop } from "./loop.ts";
import { drop, type Patch, propose, type Tally } from "./proposal.ts";
import { type Comparison, compare, regressionsIn, verdictOn, wasReviewed } from "./second-review.ts";
import { failed, type Target } from "./target.ts";

export interface Finished {
  readonly loop: Loop;
  /** The review of the tree that was kept. */
  readonly stage: Stage;
  readonly notices: readonly string[];
}

/** Whether a patch is worth keeping. Gives each of its targets a verdict. */
async function holds(bench: Bench, patch: Patch, after: Comparison, tally: Tally): Promise<boolean> {
  if (!wasReviewed(patch, bench.start, after.stage)) {
    for (const { id } of patch.claims.keys())
      tally.verdicts.set(id, failed("unreviewed", after.stage.review.reason ?? ""));
    return false;
  }
  let fixesAny = false;
  for (const target of patch.claims.keys()) {
    const verdict = await verdictOn(bench, target, patch, after);
    tally.verdicts.set(target.id, verdict);
    tally.lessons.set(target.id, `This patch did not settle it. ${verdict.note}\n${diffOf(patch)}`);
    fixesAny ||= verdict.state === "fixed";
  }
  return fixesAny;
}

/** Reviews the patched tree, and drops what the review does not bear out, until it bears out all that is left. */
async function reviewed(bench: Bench, before: Comparison, done: Integrated, tally: Tally): Promise<Comparison> {
  if (done.patches.length === 0) return before;
  const after = await compare(bench, await bench.review(done.tree));
  const regressions = await regressionsIn(bench, before, after, done.patches);
  const kept: Patch[] = [];
  for (const patch of done.patches) {
    const finding = regressions.get(patch);
    if (finding) {
      const lesson = `Its patch:\n${diffOf(patch)}\nThe review of it found: ${finding.title}\n${finding.detail}`;
      drop(patch, failed("regression", finding.title), lesson, tally);
      tally.promising = true;
    } else if (await holds(bench, patch, after, tally)) kept.push(patch);
  }
  if (kept.length === done.patches.length) return after;
  const rest = await integrate(bench, { tree: before.stage.tree, patches: [] }, kept, tally, false);
  return reviewed(bench, before, rest, tally);
}

async function playRound(
  bench: Bench,
  loop: Loop,
  { targets, before, first }: { targets: readonly Target[]; before: Comparison; first: boolean },
  tally: Tally,
): Promise<RoundResult & { after: Comparison }> {
  const batches =
    first || targets.length > MOST_BATCHES
      ? batchesOf(targets)
      : targets.map((target) => ({ targets: [target], suggested: !bench.fixer && isSuggested(target) }));
  const limit = pLimit(bench.parallel);
  // Every fixer must have ended before a failure is passed on, because their folders are then removed.
  const settled = await Promise.allSettled(
    batches.map((batch) => limit(() => propose(bench, loop.tree, batch, tally))),
  );
  const patches = settled.flatMap((each) => {
    if (each.status === "rejected") throw each.reason;
    return each.value ?? [];
  });
  const all = patches.length > 0 ? await applyAll(bench, loop.tree, patches) : null;
  const tried = typeof all === "string" ? all : null;
  const done = await integrate(bench, { tree: loop.tree, patches: [] }, patches, tally, true);
  const after = await reviewed(bench, before, done, tally);
  for (const { id } of targets) {
    // Two reports of one defect, or of one line, are fixed by either's patch.
    const byAnother = after !== before && after.edited.has(id) && !after.remaining.has(id);
    const { state, cause } = tally.verdicts.get(id) ?? {};
    if (byAnother && after.stage.review.status !== "partial" && state !== "fixed" && cause !== "unreviewed") {
      tally.verdicts.set(id, { state: "fixed", cause: null, note: "" });
    }
  }
  return { tried, tree: after.stage.tree, verdicts: tally.verdicts, promising: tally.promising, after };
}

/** Runs the loop to its end. `used` counts the rounds of earlier runs. */
export async function runRounds(
  bench: Bench,
  targets: readonly Target[],
  used: number,
  most: number,
): Promise<Finished> {
  let loop = startLoop(
    targets.map(({ id }) => id),
    bench.start.tree,
    used,
    most,
  );
  let kept: Comparison | null = null;
  const [lessons, notices] = [new Map<string, string>(), new Set<string>()];
  while (!loop.stop) {
    const ids = new Set(loop.open);
    bench.progress(`Round ${loop.rounds + 1}: fixing ${ids.size} of ${targets.length}`);
    const before: Comparison = kept ?? (await compare(bench, bench.start));
    const round = { targets: targets.filter(({ id }) => ids.has(id)), before, first: loop.rounds === used };
    const result = await playRound(bench, loop, round, { verdicts: new Map(), lessons, notices, promising: false });
    loop = advance(loop, result);
    kept = loop.tree === result.tree ? result.after : before;
  }
  return { loop, stage: kept?.stage ?? bench.start, notices: [...notices] };
}
