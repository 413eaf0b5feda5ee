import type { Match } from "../checks/match.ts";
import { explainRule, inScope } from "../checks/matching.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import { sideLines } from "../checks/side-text.ts";
import type { FileChange, Side } from "../core/change.ts";
import type { Draft, Outcome } from "../core/outcome.ts";
import type { Subject } from "../core/snapshot.ts";
import type { Rule } from "../policy/rule.ts";
import { isSuppressed } from "../review/rules/suppressions.ts";
import { visibility } from "../review/rules/visibility.ts";
import { machineReason } from "../review/selection.ts";
import { type Bench, tryRules } from "./trial.ts";

/** What became of one rule at one place of a change. */
export interface Explanation {
  readonly rule: string;
  readonly path: string | null;
  readonly line: number | null;
  readonly side: Side;
  /** The place's first line, masked. */
  readonly quote: string | null;
  readonly result: "fired" | "unanswered" | "cleared" | "suppressed" | "no-match" | "skipped" | "out-of-scope";
  readonly reason: string;
}

type Fate = Pick<Explanation, "result" | "reason">;
type Spot = Pick<Draft, "path" | "line" | "side">;

function firing(rule: Rule, draft: Draft): Fate {
  if (draft.rule !== rule.id) return { result: "fired", reason: `it is named in the finding of ${draft.rule}` };
  const effect = draft.shadow ? "is recorded in shadow mode" : draft.blocks ? "blocks" : "does not block";
  const doubt = draft.priority === rule.priority ? "" : `, lowered because the model is unsure (${draft.confidence}),`;
  return { result: "fired", reason: `a finding of priority ${draft.priority}${doubt} that ${effect}` };
}

function isOf(rule: Rule, draft: Draft): boolean {
  return draft.rule === rule.id || draft.otherRules.includes(rule.id);
}

function spotOf({ file, range, side }: Match): Spot {
  return { path: file?.path ?? null, line: range?.line ?? null, side };
}

function fateOf(rule: Rule, match: Match, { drafts, withheld }: Outcome, guarded: boolean): Fate {
  if (isSuppressed({ rule, match }, guarded)) {
    return { result: "suppressed", reason: "a plumbline-ignore comment covers the match" };
  }
  const { path, line, side } = spotOf(match);
  const here = (draft: Draft): boolean =>
    isOf(rule, draft) && draft.path === path && draft.line === line && draft.side === side;
  const [draft, held] = [drafts.find(here), withheld.find(here)];
  if (draft) return firing(rule, draft);
  if (held) return { result: "unanswered", reason: `its trigger matches. ${held.reason}` };
  return { result: "cleared", reason: "its trigger matches, but the model's answer clears it" };
}

function checklistFates(rule: Rule, { path }: FileChange, outcome: Outcome): (Spot & Fate)[] {
  const found = outcome.drafts.filter((draft) => isOf(rule, draft) && draft.path === path);
  if (found.length > 0)
    return found.map((draft) => ({ path, line: draft.line, side: draft.side, ...firing(rule, draft) }));
  const silence = [...outcome.gaps, ...outcome.notices].find(
    (sentence) =>
      sentence.includes(`ule ${rule.id} has no answer`) && (sentence.includes(path) || / more files: /.test(sentence)),
  );
  const fate: Fate = silence
    ? { result: "unanswered", reason: silence }
    : { result: "cleared", reason: "the model was asked its question, and found no occurrence" };
  return [{ path, line: null, side: "new", ...fate }];
}

/** Why each of the rules did or did not fire on each of `files`, which belong to the subject's change. */
export async function explain(
  rules: readonly Rule[],
  files: readonly FileChange[],
  { change, guarded }: Pick<Subject, "change" | "guarded">,
  bench: Bench,
): Promise<Explanation[]> {
  const masker = createMasker(change, bench.env);
  const outcome = await tryRules(rules, change, bench, { guarded, masker, asked: files });
  const sees = visibility(change.files, bench.policy.excluded, guarded);

  async function fatesIn(rule: Rule, file: FileChange): Promise<(Spot & Fate)[]> {
    const whole = (result: Fate["result"], reason: string): (Spot & Fate)[] => [
      { path: file.path, line: null, side: "new", result, reason },
    ];
    const { matches, reason } = await explainRule(rule, file, change.files);
    if (!inScope(rule, file)) return whole("out-of-scope", reason ?? "");
    if (!sees(rule, file)) {
      const why = machineReason(file, guarded) ?? "excluded by settings.exclude";
      return whole("skipped", `only rules that block see this file: ${why}`);
    }
    if (rule.triggers.length === 0) {
      return file.edits.length > 0 ? checklistFates(rule, file, outcome) : whole("no-match", "it has no changed lines");
    }
    if (reason !== null) return whole("no-match", reason);
    return matches.map((match) => ({ ...spotOf(match), ...fateOf(rule, match, outcome, guarded) }));
  }

  // A match on the whole change comes back for every file.
  const explanations = new Map<string, Explanation>();
  for (const rule of rules) {
    for (const file of files) {
      for (const fate of await fatesIn(rule, file)) {
        const { path, line, side } = fate;
        const quote = line === null ? null : (sideLines(await masker.file(file), side)[line - 1] ?? null);
        explanations.set(JSON.stringify([rule.id, path, line, side]), { rule: rule.id, ...fate, quote });
      }
    }
  }
  return [...explanations.values()];
}
