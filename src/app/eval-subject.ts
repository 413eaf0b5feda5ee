import { existsSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { rangeSubject, subjectOf } from "../adapters/git/commits.ts";
import { patchSubject } from "../adapters/git/patch/subject.ts";
import { folderSubject } from "../adapters/git/paths.ts";
import { findRepository } from "../adapters/git/repository.ts";
import { resolveCommit } from "../adapters/git/revisions.ts";
import type { LabelledCase } from "../calibrate/eval/cases.ts";
import type { FileChange } from "../core/change.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Subject } from "../core/snapshot.ts";
import { compareTexts } from "./rules-bench.ts";

/** Where a case's code is looked for. Both are absolute. */
export interface Whereabouts {
  /** The folder of the cases file. */
  readonly folder: string;
  readonly repos: string | null;
}

function unreadable(path: string): (error: unknown) => never {
  return (error) => {
    throw new PlumblineError(`Cannot read ${path}: ${messageOf(error)}`, "Give a path from the cases file's folder.");
  };
}

/** The first local repository that has both commits. Nothing is fetched. */
async function commitsSubject({ repo, base, head }: LabelledCase, where: Whereabouts, host: Host): Promise<Subject> {
  const { folder, repos } = where;
  const names = repo === null ? [] : [repo, basename(repo)].flatMap((name) => [name, `${name}.git`]);
  const named = [...(repos ? names.map((name) => resolve(repos, name)) : []), ...(repo ? [resolve(folder, repo)] : [])];
  // Every repository has a `main`, so only commit ids can show that the current one is the one that is meant.
  const pinned = [base, head].every((revision) => /^[0-9a-f]{7,}$/i.test(revision ?? ""));
  const present = named.filter((path) => existsSync(path));
  for (const dir of [...present, ...(repo === null || pinned ? [host.cwd] : [])]) {
    const repository = await findRepository(dir, host);
    if (!repository) continue;
    const [from, to] = await Promise.all([base, head].map((revision) => resolveCommit(repository, revision ?? "")));
    if (from && to) return rangeSubject(repository, from, to);
  }
  if (repo !== null && present.length === 0) {
    throw new PlumblineError(`The repository ${repo} is not here`, `Clone it as DIR/${repo}, and give --repos DIR.`);
  }
  throw new PlumblineError(`${present[0] ?? host.cwd} lacks ${base} or ${head}`, "Fetch both commits into it.");
}

async function wholeFolder(path: string): Promise<Subject> {
  const real = await realpath(path).catch(unreadable(path));
  if (!(await stat(real)).isDirectory()) unreadable(path)("it is not a folder");
  return folderSubject(real, [real], false);
}

function changeBetween(before: FileChange | undefined, after: FileChange | undefined): FileChange[] {
  const file = (after ?? before) as FileChange;
  if (!before) return [file];
  if (after && after.text === before.text && after.kind === before.kind) return [];
  return [{ ...compareTexts(file.path, before.text, after?.text ?? null), kind: file.kind, note: file.note }];
}

/** As for a pull request, the rules and guidelines are those from before the change. */
async function foldersSubject(from: string | null, to: string): Promise<Subject> {
  const [before, after] = [from === null ? null : await wholeFolder(from), await wholeFolder(to)];
  const [old, now] = [before, after].map((side) => new Map(side?.change.files.map((file) => [file.path, file])));
  const paths = new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])]);
  const files = [...paths].flatMap((path) => changeBetween(old?.get(path), now?.get(path)));
  const sides = { before: before?.after ?? null, after: after.after };
  return subjectOf({ files }, { root: null, ...sides, policySource: before?.policySource ?? null, guarded: true });
}

async function codeOf(labelled: LabelledCase, where: Whereabouts, host: Host): Promise<Subject> {
  const { patch, before, after } = labelled;
  const at = (path: string): string => resolve(where.folder, path);
  if (after !== null) return foldersSubject(before && at(before), at(after));
  if (patch === null) return commitsSubject(labelled, where, host);
  const subject = await patchSubject(await readFile(at(patch)).catch(unreadable(patch)), null, where.folder);
  return { ...subject, guarded: true };
}

/** A case's change, with its title as the author's intent. */
export async function openLabelled(labelled: LabelledCase, where: Whereabouts, host: Host): Promise<Subject> {
  const subject = await codeOf(labelled, where, host);
  const { title, description } = labelled;
  if (subject.change.files.length === 0) {
    throw new PlumblineError("Its change is empty", "Check that the earlier side is `base` or `before`.");
  }
  const intent =
    title || description ? { title: title ?? "", description: description ?? "", linkedIssue: null } : null;
  return { ...subject, change: { ...subject.change, intent } };
}
