import type { Edit } from "../../../core/change.ts";
import { hunkLineText } from "../edits.ts";
import { ChangeTooLarge, checkFileCount } from "../limits.ts";
import { badDiff, type FilePatch, type PatchCommit } from "./parse.ts";

/** Line texts by 1-based number, as far as the diff shows them. */
export type KnownLines = ReadonlyMap<number, string>;

/** What a whole diff does to one file. */
export interface NetPatch extends Omit<FilePatch, "hunks"> {
  readonly edits: readonly Edit[];
  readonly oldLines: KnownLines;
  readonly newLines: KnownLines;
}

interface Draft {
  readonly facts: Omit<FilePatch, "hunks">;
  readonly oldLines: Map<number, string>;
  /** The file so far: a number stands for that line of the old file, and a string is an added line. */
  lines: (number | string)[];
  /** How many of the old file's lines the hunks have reached. */
  reached: number;
}

/** A hunk's header alone can claim any line number, and the lines before it take memory. */
const MAX_LINES = 10_000_000;

/** Joins the commits of a series, so that each path has one entry, from the first old side to the last new one. */
export function netPatches(commits: readonly PatchCommit[]): NetPatch[] {
  const drafts = new Map<string, Draft>();
  let lines = 0;
  for (const { files } of commits) {
    // A commit's renames all start from the state before it, even when two files swap names.
    const sources = files.map((file) => (file.action === "copy" ? undefined : drafts.get(file.oldPath)));
    for (const file of files) if (file.action !== "copy") drafts.delete(file.oldPath);
    for (const [index, { hunks, ...facts }] of files.entries()) {
      const previous = (facts.oldPath === facts.path ? drafts.get(facts.path) : undefined) ?? sources[index];
      const exists = (each?: Draft): boolean => each !== undefined && each.facts.action !== "remove";
      const overwrites = facts.oldPath !== facts.path && exists(drafts.get(facts.path));
      if (overwrites || (previous && exists(previous) === (facts.action === "add"))) throw mismatch(facts.path);
      const draft = previous
        ? { ...previous, facts: joinFacts(previous.facts, facts) }
        : { facts, oldLines: new Map(), lines: [], reached: 0 };
      const last = hunks.at(-1);
      lines += last ? Math.max(last.oldStart + last.oldLines - draft.lines.length, 0) : 0;
      if (lines > MAX_LINES) throw new ChangeTooLarge(`hunks that span over ${MAX_LINES.toLocaleString("en")} lines`);
      applyHunks(draft, hunks);
      if (previous?.facts.action === "add" && facts.action === "remove") drafts.delete(facts.path);
      else drafts.set(facts.path, draft);
      checkFileCount(drafts.size);
    }
  }
  return [...drafts.values()].map(finish);
}

function mismatch(path: string): Error {
  return badDiff(`The hunks for ${path} overlap, or do not follow from one another.`);
}

function joinFacts(earlier: Draft["facts"], later: Draft["facts"]): Draft["facts"] {
  const isNew = earlier.action === "add" || earlier.action === "copy";
  const action = later.action === "remove" ? "remove" : isNew ? earlier.action : "modify";
  // Lines that one commit does not show cannot be rebuilt from the next.
  const kind = earlier.kind === "binary" && later.action !== "add" ? "binary" : later.kind;
  return { ...later, oldPath: earlier.oldPath, action, kind, note: later.note ?? earlier.note };
}

function applyHunks(draft: Draft, hunks: FilePatch["hunks"]): void {
  const next: Draft["lines"] = [];
  let taken = 0;
  const take = (): number | string => draft.lines[taken++] ?? ++draft.reached;
  for (const hunk of hunks) {
    if (hunk.oldStart - 1 < taken || hunk.oldStart > MAX_LINES) throw mismatch(draft.facts.path);
    while (taken < hunk.oldStart - 1) next.push(take());
    for (const line of hunk.lines) {
      if (line[0] === "+") next.push(hunkLineText(line, next.length + 1));
      else if (line[0] !== "\\") {
        const slot = take();
        const text = hunkLineText(line, taken);
        if ((typeof slot === "string" ? slot : (draft.oldLines.get(slot) ?? text)) !== text)
          throw mismatch(draft.facts.path);
        if (typeof slot === "number") draft.oldLines.set(slot, text);
        if (line[0] !== "-") next.push(slot);
      }
    }
  }
  draft.lines = next.concat(draft.lines.slice(taken));
}

function finish({ facts, oldLines, lines, reached }: Draft): NetPatch {
  const edits: Edit[] = [];
  const newLines = new Map<number, string>();
  let oldStart = 1;
  let added: string[] = [];
  // The line after the last closes an edit at the end of the file.
  for (const [index, slot] of [...lines, reached + 1].entries()) {
    const text = typeof slot === "string" ? slot : oldLines.get(slot);
    if (text !== undefined) newLines.set(index + 1, text);
    if (typeof slot === "string") {
      added.push(slot);
      continue;
    }
    if (slot > oldStart || added.length > 0) {
      const removed = Array.from({ length: slot - oldStart }, (_, offset) => oldLines.get(oldStart + offset) ?? "");
      edits.push({ oldStart, newStart: index + 1 - added.length, removed, added });
      added = [];
    }
    oldStart = slot + 1;
  }
  return { ...facts, path: facts.action === "remove" ? facts.oldPath : facts.path, edits, oldLines, newLines };
}
