import { realpathSync } from "node:fs";
import { posix } from "node:path";
import type { FileChange, Side } from "../../../core/change.ts";
import { linesOf, mergeRanges, textOf } from "../../../core/lines.ts";
import type { Snapshot, Subject } from "../../../core/snapshot.ts";
import { subjectOf } from "../commits.ts";
import { contentOf, withoutText } from "../content.ts";
import { addedFile, applyEdits, replaceAll, submoduleNote } from "../edits.ts";
import { boundMessages } from "../messages.ts";
import { pathBelow } from "../paths.ts";
import { overlay } from "../snapshots.ts";
import type { Checkout } from "../uncommitted.ts";
import { type PatchCommit, parseDiff } from "./parse.ts";
import { type KnownLines, type NetPatch, netPatches } from "./series.ts";

type Texts = ReadonlyMap<string, string>;

/** The change in a diff file, filled in from the checkout's files where they agree with it. */
export async function patchSubject(bytes: Uint8Array, checkout: Checkout | null, cwd: string): Promise<Subject> {
  const [ordered, written] = inOrder(parseDiff(bytes));
  const commits = boundMessages(ordered.flatMap((commit) => commit.message ?? []));
  if (!checkout) {
    const files = written.map((patch) => fileOf(patch, new Map()));
    return subjectOf({ files, commits }, { root: null, before: null, after: null, policySource: null, guarded: false });
  }
  const { tree, visible, trust } = checkout;
  const patches = placePatches(
    written,
    new Set(await tree.files.list()),
    pathBelow(tree.root, realpathSync.native(cwd)) ?? "",
  );
  const texts = await visible.read(patches.flatMap((patch) => [patch.path, patch.oldPath]));
  const files = patches.map((patch) => fileOf(patch, texts));
  const [before, after] = [sideOf(visible, files, "old"), sideOf(visible, files, "new")];
  return subjectOf({ files, commits }, { root: tree.root, before, after, ...trust });
}

/** A mail series is oldest first. `git log -p` is newest first, unless it was given --reverse. */
function inOrder(commits: readonly PatchCommit[]): [readonly PatchCommit[], NetPatch[]] {
  const [first, last] = [commits[0]?.loggedAt ?? null, commits.at(-1)?.loggedAt ?? null];
  if (first === null || last === null) return [commits, netPatches(commits)];
  const likely = first < last ? commits : commits.toReversed();
  try {
    return [likely, netPatches(likely)];
  } catch {
    // Dates can tie, and a rebase can put them out of order.
    return [likely.toReversed(), netPatches(likely.toReversed())];
  }
}

/** A diff made in a subfolder names files from there, and a plain diff's "prefix" may be a real folder. */
function placePatches(
  patches: readonly NetPatch[],
  existing: ReadonlySet<string>,
  subfolder: string,
): readonly NetPatch[] {
  const found = (folder: string): number =>
    patches.filter(({ path, oldPath }) => [path, oldPath].some((each) => existing.has(posix.join(folder, each))))
      .length;
  const isPlain = patches.some((patch) => patch.writtenPath !== null);
  const [here, atRoot] = [found(subfolder), found("")];
  const folder = here > atRoot || (isPlain && here > 0 && here === atRoot) ? subfolder : "";
  return patches.map((patch) => {
    const [path, oldPath] = [posix.join(folder, patch.path), posix.join(folder, patch.oldPath)];
    const written = posix.join(subfolder, patch.writtenPath ?? "");
    return !existing.has(path) && existing.has(written)
      ? { ...patch, path: written, oldPath: written }
      : { ...patch, path, oldPath };
  });
}

function fileOf(patch: NetPatch, texts: Texts): FileChange {
  const { path, oldPath, action, kind, note, edits } = patch;
  const renamed = action === "modify" && oldPath !== path;
  const file: FileChange = {
    ...addedFile(path, withoutText(kind, kind === "submodule" ? submoduleNote(edits) : note)),
    oldPath: renamed ? oldPath : null,
    status: action === "remove" ? "removed" : renamed ? "renamed" : action === "modify" ? "modified" : "added",
  };
  if (kind !== "text") return file;
  if (action === "remove") return { ...file, edits };
  const whole = action === "add" ? applyEdits("", edits) : wholeText(patch, texts);
  const content = contentOf(Buffer.from(whole ?? sparseText(patch)));
  if (content.kind !== "text") return { ...file, ...content };
  if (whole !== null) return { ...file, text: whole, edits: action === "copy" ? replaceAll("", whole) : edits };
  const known = mergeRanges([...patch.newLines.keys()].map((line) => ({ line, endLine: line })));
  return { ...file, text: content.text, edits, known };
}

/** The new file, from a checkout that holds either side of the patch. */
function wholeText({ action, path, oldPath, oldLines, newLines, edits }: NetPatch, texts: Texts): string | null {
  const agreeing = (text: string | undefined, known: KnownLines, reach: number): string | null => {
    const lines = linesOf(text ?? "");
    return lines.length >= reach - 1 && [...known].every(([line, shown]) => lines[line - 1] === shown)
      ? (text ?? null)
      : null;
  };
  const after = agreeing(texts.get(path), newLines, edits.at(-1)?.newStart ?? 0);
  // A copy is never filled in from its source, under a name that no longer says that the source is secret or excluded.
  const before = agreeing(action === "copy" ? undefined : texts.get(oldPath), oldLines, edits.at(-1)?.oldStart ?? 0);
  // Lines added or removed at the very end leave both sides agreeing. The side that shows more is the better evidence.
  if (after !== null && (before === null || newLines.size >= oldLines.size)) return after;
  return before === null ? null : applyEdits(before, edits);
}

function sparseText({ newLines, edits }: NetPatch): string {
  const last = Math.max([...newLines.keys()].at(-1) ?? 0, (edits.at(-1)?.newStart ?? 1) - 1);
  return Array.from({ length: last }, (_, index) => `${newLines.get(index + 1) ?? ""}\n`).join("");
}

/** The checkout as it would be on one side of the diff. A file that is only partly known is left out. */
function sideOf(checkout: Snapshot, files: readonly FileChange[], side: Side): Snapshot {
  const texts = new Map<string, string | null>(
    files.flatMap((file) => [
      [file.path, null],
      [file.oldPath ?? file.path, null],
    ]),
  );
  for (const file of files) {
    if (file.kind !== "text" || file.known || file.status === (side === "new" ? "removed" : "added")) continue;
    texts.set(side === "old" ? (file.oldPath ?? file.path) : file.path, textOf(file, side));
  }
  return overlay(checkout, texts);
}
