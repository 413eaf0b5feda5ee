import * as z from "zod";
import { linesOf, touches } from "../core/lines.ts";
import { question } from "../core/question.ts";
import { fileAt, rangeIn } from "../publish/code.ts";
import { pair, type Traced } from "../publish/pairing.ts";
import { recordOf } from "../publish/record.ts";
import { whereaboutsOf } from "../publish/whereabouts.ts";
import { type Reported, reportedIn } from "../report/findings.ts";
import { languageLine } from "../review/prompts/language.ts";
import type { Bench, Stage } from "./bench.ts";
import { fenced } from "./briefing.ts";
import { addedBy } from "./guards.ts";
import { diffOf } from "./integration.ts";
import { CONFIRM } from "./prompts/threads.ts";
import type { Patch } from "./proposal.ts";
import { noteOf } from "./statements.ts";
import { failed, isSerious, type Target, type Verdict } from "./target.ts";

/** A later review, set against the first. Findings are named by their ids in the first. */
export interface Comparison {
  readonly stage: Stage;
  /** What is still reported as serious, in the later review's words. */
  readonly remaining: ReadonlyMap<string, Reported>;
  /** The findings whose own lines have changed. */
  readonly edited: ReadonlySet<string>;
  /** Serious findings that the first review did not have. */
  readonly fresh: readonly Reported[];
}

const confirmation = z.object({ reason: z.string(), done: z.boolean() });

export async function compare(bench: Bench, stage: Stage): Promise<Comparison> {
  const { start } = bench;
  const since = await bench.diff(start.tree, stage.tree);
  const earlier = reportedIn(start.review).map((finding): Traced => {
    const record = recordOf(finding, start.review, start.change, start.tree);
    return { record, home: null, dismissal: null, answered: false, now: whereaboutsOf(record, stage.change, since) };
  });
  const current = reportedIn(stage.review)
    .filter(isSerious)
    .map((finding) => ({ finding, record: recordOf(finding, stage.review, stage.change, stage.tree) }));
  const pairs = pair(current, earlier);
  return {
    stage,
    remaining: new Map([...pairs].map(([{ finding }, { record }]) => [record.id, finding])),
    edited: new Set(earlier.filter(({ now }) => !now.intact).map(({ record }) => record.id)),
    fresh: current.filter((each) => !pairs.has(each)).map(({ finding }) => finding),
  };
}

/** Whether the later review did all for this patch that the first did: silence after an outage is no agreement. */
export function wasReviewed(patch: Patch, start: Stage, { review }: Stage): boolean {
  if (review.status !== "partial") return true;
  const statusIn = ({ files }: Stage["review"], path: string): string | undefined =>
    files.find((file) => file.path === path)?.status;
  const unread = patch.edits.some(
    ({ path }) => statusIn(start.review, path) === "reviewed" && statusIn(review, path) === "rules-only",
  );
  return !unread && review.reason === start.review.reason;
}

/**
 * The serious findings that these patches brought in, each with those to blame. A model's new remark on lines that no
 * patch touched is not among them: it was there before.
 */
export async function regressionsIn(
  bench: Bench,
  before: Comparison,
  after: Comparison,
  patches: readonly Patch[],
): Promise<Map<Patch, Reported>> {
  const files = await bench.diff(before.stage.tree, after.stage.tree);
  const known = new Set(before.fresh.map(({ id }) => id));
  const returned = [...after.remaining].filter(([id]) => !before.remaining.has(id)).map(([, finding]) => finding);
  const blamed = new Map<Patch, Reported>();
  for (const finding of [...after.fresh.filter(({ id }) => !known.has(id)), ...returned]) {
    const [file, range] = [files.find(({ path }) => path === finding.path), rangeIn(finding)];
    const touched = file && (range === null || finding.side === "old" || touches(file, "new", range));
    if (!touched && finding.rule === null) continue;
    const inFile = patches.filter(({ edits }) => edits.some(({ path }) => path === finding.path));
    const quoted = new Set(linesOf(finding.quote ?? ""));
    const onLines = inFile.filter(({ edits }) => edits.flatMap(addedBy).some((line) => quoted.has(line)));
    for (const patch of [onLines, inFile, patches].find(({ length }) => length > 0) ?? []) blamed.set(patch, finding);
  }
  return blamed;
}

/** No review reports a person's request, so the model is asked about it outright. */
async function requestVerdict(bench: Bench, target: Target, patch: Patch): Promise<Verdict | null> {
  if (!bench.ask) return null;
  const system = `${CONFIRM}\n${languageLine(bench.language, "the reason")}`;
  const prompt = `The thread, on ${target.path ?? "the whole change"}:\n${fenced(target.conversation)}\n\nThe patch:\n${diffOf(patch)}`;
  const answer = await bench.ask(question({ purpose: "confirm", system, prompt }, confirmation));
  if (!answer.ok) return failed("unreviewed", answer.reason);
  const { done, reason } = confirmation.parse(answer.value);
  return done ? null : failed("still-reported", noteOf(reason));
}

/** Whether the later review agrees that the patch fixes one of its targets. */
export async function verdictOn(bench: Bench, target: Target, patch: Patch, after: Comparison): Promise<Verdict> {
  const { says = null, note = "" } = patch.claims.get(target) ?? {};
  const fixed: Verdict = { state: "fixed", cause: null, note: says === null && patch.claims.size > 1 ? "" : note };
  const isMeant = says === "fixed" || patch.claims.size === 1;
  if (target.finding === null) {
    return isMeant || bench.ask ? ((await requestVerdict(bench, target, patch)) ?? fixed) : failed("no-change");
  }
  const still = after.remaining.get(target.id);
  if (still) return failed("still-reported", still.title);
  // A file that the patch has hidden from the model, such as by marking it as generated, was not reviewed again.
  const coverage = after.stage.review.files.find(({ path }) => path === target.path);
  const hasCode = (fileAt(after.stage.change, target.path)?.edits.length ?? 0) > 0;
  if (target.finding.rule === null && hasCode && coverage?.status !== "reviewed")
    return failed("unreviewed", coverage?.reason ?? "");
  return isMeant || after.edited.has(target.id) ? fixed : failed("no-change");
}
