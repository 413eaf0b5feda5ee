import { posix } from "node:path";
import { type RuleCard, ruleCardOf } from "../calibrate/skill-rules.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import type { FileChange } from "../core/change.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { linesOf } from "../core/lines.ts";
import { loadGuidelines, type Passage } from "../policy/guidelines.ts";
import { piecesOf, printPiece } from "../review/listing.ts";
import { keptFromModel } from "../review/selection.ts";
import type { Case } from "./review.ts";
import { compareTexts, type Home } from "./rules-bench.ts";

export interface DiffEntry {
  readonly path: string;
  readonly status: FileChange["status"];
  readonly listing: string | null;
  /** Why there is no listing. */
  readonly omitted: string | null;
}

/** A policy, and the files that the guidelines are read from. */
export type RuleBook = Pick<Home, "policy" | "root" | "files">;

const GUIDELINE_TOKENS = 20_000;

/** A path as snapshots know it. An absolute one must lie below `root`. */
export function pathIn(root: string | null, given: string): string {
  const absolute = root !== null && given.startsWith(`${root}/`);
  const path = posix.normalize(absolute ? given.slice(root.length + 1) : given);
  if (!posix.isAbsolute(path) && path.split("/")[0] !== "..") return path;
  throw new PlumblineError(`${given} is outside the repository.`, "Give a path from the repository's root.");
}

/** The numbered diff that a model would be shown, for the files that `wanted` passes. */
export async function diffOf(
  { subject: { change, guarded }, policy }: Case,
  wanted: (path: string) => boolean,
  host: Host,
): Promise<DiffEntry[]> {
  const masker = createMasker(change, host.env);
  const entries: DiffEntry[] = [];
  for (const file of change.files.filter(({ path }) => wanted(path))) {
    host.signal.throwIfAborted();
    const omitted = keptFromModel(file, { excluded: policy.excluded, guarded })?.reason ?? null;
    const pieces = omitted === null ? await piecesOf(await masker.file(file), Number.POSITIVE_INFINITY) : [];
    entries.push({ path: file.path, status: file.status, listing: pieces.map(printPiece).join("\n") || null, omitted });
  }
  return entries;
}

/** A file's lines on one side of a change, with secrets masked. */
export async function linesAt(
  { subject, policy }: Case,
  path: string,
  side: "base" | "head",
  host: Host,
): Promise<string[]> {
  const snapshot = side === "base" ? subject.before : subject.after;
  if (!snapshot) {
    throw new PlumblineError(`This change has no files at its ${side}.`, "Call get_pr_diff for what there is of it.");
  }
  const oldPath = subject.change.files.find((file) => file.path === path)?.oldPath;
  if ([path, oldPath ?? path].some(isSecretFile)) {
    throw new PlumblineError(`${path} may hold secrets, and is never shown.`, "Review the code that uses it.");
  }
  if ([path, oldPath ?? path].some(policy.excluded)) {
    throw new PlumblineError(`${path} is kept from models by settings.exclude.`, "Leave it out of the review.");
  }
  const name = side === "base" ? (oldPath ?? path) : path;
  const text = (await createMasker(subject.change, host.env).snapshot(snapshot).read([name])).get(name);
  if (text !== undefined) return linesOf(text);
  throw new PlumblineError(
    `There is no text file ${path} at the ${side}.`,
    "Check the path. Links, binary, oversized and ignored files, and untracked files that are not code, are not read.",
  );
}

/** The rules and guideline passages that govern paths, which need not exist yet. */
export async function rulesFor(
  { policy, files: source }: RuleBook,
  paths: readonly string[],
  host: Host,
): Promise<{ rules: RuleCard[]; guidelines: Passage[]; notices: string[] }> {
  const masker = createMasker(null, host.env);
  const files = paths.map((path) => compareTexts(path, null, ""));
  const guidelines = await loadGuidelines(source && masker.snapshot(source), policy.settings, files, policy.files);
  const { passages, omitted } = guidelines.passagesFor(files, GUIDELINE_TOKENS);
  const cards = policy.rules
    .filter(
      (rule) => !rule.shadow && paths.some((path) => rule.covers(path) && (rule.blocks || !policy.excluded(path))),
    )
    .map((rule) => ruleCardOf(rule, masker.text));
  return {
    rules: await Promise.all(cards),
    guidelines: await Promise.all(passages.map(async (each) => ({ ...each, text: await masker.text(each.text) }))),
    notices: [
      ...policy.notices,
      ...guidelines.notices,
      ...(omitted > 0 ? [`${omitted} guideline passages are left out. Read ${guidelines.paths.join(", ")}.`] : []),
    ],
  };
}
