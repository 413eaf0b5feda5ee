import type { FileEdit } from "../core/fixer.ts";
import { linesOf } from "../core/lines.ts";
import { replacementOf } from "../report/findings.ts";
import type { Batch } from "./batches.ts";
import type { Bench } from "./bench.ts";
import { briefing } from "./briefing.ts";
import { objectionToPatch, type Remit, straysIn } from "./guards.ts";
import { answerInstructions, fixInstructions } from "./prompts/fix.ts";
import { noteOf, type Statement, statementsIn } from "./statements.ts";
import { failed, left, pathsOf, type Target, type Verdict } from "./target.ts";

/** A patch that has passed the guards, and nothing else yet. */
export interface Patch {
  readonly edits: readonly FileEdit[];
  /** The targets that it is meant to fix. */
  readonly claims: ReadonlyMap<Target, Statement>;
}

/** What a round has found out so far. */
export interface Tally {
  readonly verdicts: Map<string, Verdict>;
  /** For a target's next attempt: what went wrong with its last. */
  readonly lessons: Map<string, string>;
  readonly notices: Set<string>;
  promising: boolean;
}

export function drop(patch: Patch, verdict: Verdict, lesson: string, tally: Tally): void {
  for (const { id } of patch.claims.keys()) {
    tally.verdicts.set(id, verdict);
    tally.lessons.set(id, lesson);
  }
  // One bad fix takes the others of its patch with it. The next round makes a patch for each.
  if (patch.claims.size > 1) tally.promising = true;
}

async function suggestedPatch(bench: Bench, targets: readonly Target[]): Promise<Patch> {
  const path = targets[0]?.path as string;
  const before = (await bench.read(bench.start.tree, [path])).get(path) ?? "";
  const lines = linesOf(before);
  for (const finding of targets
    .flatMap((target) => target.finding ?? [])
    .sort((a, b) => (b.line ?? 0) - (a.line ?? 0))) {
    const line = finding.line as number;
    lines.splice(line - 1, (finding.endLine ?? line) - line + 1, ...(replacementOf(finding) ?? []));
  }
  const after = lines.join("\n") + (before.endsWith("\n") && lines.length > 0 ? "\n" : "");
  const claims = new Map(targets.map((target) => [target, { says: "fixed", note: "" } as const]));
  return { edits: [{ path, before, after }], claims };
}

async function writtenPatch(
  bench: Bench,
  tree: string,
  { targets, remit, lesson }: { targets: readonly Target[]; remit: Remit; lesson: string },
  tally: Tally,
): Promise<Patch | null> {
  const settle = (verdict: Verdict): null => {
    for (const { id } of targets) tally.verdicts.set(id, verdict);
    return null;
  };
  if (!bench.fixer) return settle(left("no-fixer"));
  const prompt = `${fixInstructions(bench.language)}\n\n${await briefing(bench, tree, targets, lesson)}`;
  const reply = await bench.edit(bench.fixer, tree, prompt, remit.paths);
  if (!reply.ok) return settle(failed("fixer-failed", noteOf(reply.message)));
  const strays = new Set(straysIn(reply.edits, remit));
  for (const { path } of strays)
    tally.notices.add(`The fixer's new file ${path} is no part of the fix, and was left out.`);
  const edits = reply.edits.filter((edit) => !strays.has(edit));
  const claims = new Map<Target, Statement>();
  for (const [index, statement] of statementsIn(reply.message, targets.length).entries()) {
    const [target, { says, note }] = [targets[index] as Target, statement];
    const explains = says === "disputed" || (edits.length === 0 && says !== "fixed" && note !== "");
    if (explains) tally.verdicts.set(target.id, { state: "disputed", cause: null, note });
    else if (edits.length === 0) tally.verdicts.set(target.id, failed("no-change"));
    else claims.set(target, statement);
  }
  return claims.size > 0 ? { edits, claims } : null;
}

/** Gets a patch for a batch. Each target that it does not claim has its verdict in the tally. */
export async function propose(bench: Bench, tree: string, batch: Batch, tally: Tally): Promise<Patch | null> {
  // A rule's own suggestion may edit an excluded file, but no fixer is shown one.
  const barred = batch.suggested ? [] : batch.targets.filter((target) => pathsOf(target).some(bench.policy.excluded));
  for (const { id } of barred) tally.verdicts.set(id, left("private-file"));
  const targets = batch.targets.filter((target) => !barred.includes(target));
  if (targets.length === 0) return null;
  const remit = {
    paths: targets.flatMap(pathsOf),
    text: targets.flatMap(({ title, finding, conversation }) => [title, finding?.detail, conversation]).join("\n"),
    ruleFiles: bench.policy.files,
  };
  const lesson = [...new Set(targets.flatMap(({ id }) => tally.lessons.get(id) ?? []))].join("\n\n");
  const patch = batch.suggested
    ? await suggestedPatch(bench, targets)
    : await writtenPatch(bench, tree, { targets, remit, lesson }, tally);
  const objection = patch && (await objectionToPatch(patch.edits, remit));
  if (!patch || !objection) return patch;
  drop(patch, failed("refused", objection), `It was refused, because ${objection}.`, tally);
  return null;
}

/** Has the fixer answer a question. Whatever it edits is thrown away. */
export async function answerQuestion(bench: Bench, tree: string, target: Target): Promise<Verdict> {
  if (!bench.fixer) return left("no-fixer");
  const prompt = `${answerInstructions(bench.language)}\n\n${await briefing(bench, tree, [target])}`;
  const { ok, message } = await bench.edit(bench.fixer, tree, prompt, pathsOf(target));
  const note = statementsIn(message, 1)[0]?.note ?? "";
  return ok && note !== "" ? { state: "answered", cause: null, note } : failed("fixer-failed", noteOf(message));
}
