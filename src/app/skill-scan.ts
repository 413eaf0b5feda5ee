import { buildSkill } from "../calibrate/skill.ts";
import { asksModel } from "../calibrate/trial.ts";
import { createMasker, type Masker } from "../checks/secrets/masker.ts";
import type { FileChange } from "../core/change.ts";
import type { Host } from "../core/host.ts";
import type { Finding, Place, Review } from "../core/review.ts";
import { loadGuidelines } from "../policy/guidelines.ts";
import type { Rule } from "../policy/rule.ts";
import { type Reported, reportedIn } from "../report/findings.ts";
import { keptFromModel } from "../review/selection.ts";
import { type Case, openCase, reviewCase } from "./review.ts";
import type { Target } from "./review-options.ts";

/** What the skill's script prints. SKILL.md explains it to the agent. */
export interface Scan extends Pick<Review, "status" | "reason" | "notices"> {
  readonly skillVersion: string;
  readonly base: string | null;
  readonly head: string | null;
  readonly findings: readonly Pick<
    Reported,
    "rule" | "priority" | "blocks" | "path" | "line" | "quote" | "title" | "detail" | "suggestion"
  >[];
  readonly toJudge: readonly Pick<Finding, "rule" | "path" | "line" | "quote">[];
  readonly todoMarkers: readonly (Place & { readonly text: string })[];
  readonly size: { readonly files: number; readonly added: number; readonly removed: number; readonly large: boolean };
  readonly files: readonly (Pick<FileChange, "path" | "status" | "untracked"> & { readonly skip: string | null })[];
  readonly read: readonly string[];
}

/** Changed lines of readable files, above which a change is hard to review in one go. */
const LARGE = 400;
const TODO_MARKER = /(?:\/\/|\/\*|#|--|;|<!--|^\s*\*)\s*(?:TODO|FIXME|XXX|HACK)\b/;
const LONGEST_MARKER = 200;

async function markersIn(files: readonly FileChange[], masker: Masker): Promise<Scan["todoMarkers"]> {
  const marked = files.filter(({ edits }) => edits.some(({ added }) => added.some((text) => TODO_MARKER.test(text))));
  return (await Promise.all(marked.map(masker.file))).flatMap(({ path, edits }) =>
    edits.flatMap(({ newStart, added }) =>
      added.flatMap((text, index) =>
        TODO_MARKER.test(text) ? [{ path, line: newStart + index, text: text.trim().slice(0, LONGEST_MARKER) }] : [],
      ),
    ),
  );
}

function sizeOf(files: readonly FileChange[]): Scan["size"] {
  const edits = files.flatMap((file) => file.edits);
  const [added = 0, removed = 0] = (["added", "removed"] as const).map((side) =>
    edits.reduce((sum, edit) => sum + edit[side].length, 0),
  );
  return { files: files.length, added, removed, large: added + removed > LARGE };
}

/** The questions are the agent's to answer, so they are no gap here. The script runs none of the project's commands. */
function reviewBy(rules: readonly Rule[], { subject, policy }: Case, host: Host): Promise<Review> {
  const settings = { ...policy.settings, linters: [] };
  return reviewCase({ subject, policy: { ...policy, rules, settings } }, null, {}, host);
}

export async function scanChange(target: Target, options: { readonly rules?: string }, host: Host): Promise<Scan> {
  const opened = await openCase(target, options, host);
  const { policy, subject } = opened;
  const { change, guarded, policySource } = subject;
  const skipped = new Map(
    change.files.map((file) => [file, keptFromModel(file, { excluded: policy.excluded, guarded })]),
  );
  const readable = change.files.filter((file) => !skipped.get(file));
  const triggered = policy.rules.filter((rule) => asksModel(rule) && rule.triggers.length > 0);
  const [checked, asked, skill, guidelines] = await Promise.all([
    reviewBy(
      policy.rules.filter((rule) => !asksModel(rule)),
      opened,
      host,
    ),
    reviewBy(triggered, opened, host),
    buildSkill(policy),
    loadGuidelines(policySource, policy.settings, readable, policy.files),
  ]);
  const live = new Set(triggered.filter(({ shadow }) => !shadow).map(({ id }) => id));
  return {
    skillVersion: skill.version,
    status: checked.status,
    reason: checked.reason,
    base: change.base,
    head: change.head,
    findings: reportedIn(checked).map(({ rule, priority, blocks, path, line, quote, title, detail, suggestion }) => {
      return { rule, priority, blocks, path, line, quote, title, detail, suggestion };
    }),
    toJudge: asked.withheld
      .filter(({ rule }) => live.has(rule ?? ""))
      .map(({ rule, path, line, quote }) => ({ rule, path, line, quote })),
    todoMarkers: await markersIn(readable, createMasker(change, host.env)),
    size: sizeOf(readable),
    files: change.files.map((file) => {
      const { path, status, untracked } = file;
      return { path, status, untracked, skip: skipped.get(file)?.reason ?? null };
    }),
    read: [...skill.referencesFor(change.files.map(({ path }) => path)), ...guidelines.paths],
    notices: checked.notices,
  };
}
