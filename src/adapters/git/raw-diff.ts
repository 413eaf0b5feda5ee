import { parsePatch, type StructuredPatchHunk } from "diff";
import { type Git, type GitOptions, gitFailure } from "./command.ts";
import { ChangeTooLarge, checkFileCount, MAX_CHANGE_BYTES, MAX_FILE_BYTES } from "./limits.ts";

/** One file of `git diff --raw --patch`. */
export interface DiffEntry {
  /** Git's letter: A, D, M, R, T (the type changed) or U (unmerged). */
  readonly status: string;
  readonly path: string;
  readonly oldPath: string;
  readonly oldMode: string;
  readonly newMode: string;
  /** Null where that side has no file. */
  readonly oldId: string | null;
  /** Also null where the content is only in the working tree. */
  readonly newId: string | null;
  /** Null if git printed no patch, as for a file that was only touched. */
  readonly patch: Patch | null;
}

interface Patch {
  /** Git would not compare it: for its content, its size or an attribute. */
  readonly opaque: boolean;
  hunks(): StructuredPatchHunk[];
}

/** Plumbing commands ignore most diff settings. These flags and the options below pin the others. */
export const DIFF_FLAGS = [
  ...["-r", "-z", "--raw", "--no-abbrev", "--patch", "--no-ext-diff", "--no-textconv", "--no-color"],
  ...["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--ignore-submodules=dirty"],
  ...["-M", "-l1000", "-U3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"],
];

export const DIFF_OPTIONS: GitOptions = {
  config: {
    "core.bigFileThreshold": String(MAX_FILE_BYTES),
    "core.quotePath": "true",
    "diff.suppressBlankEmpty": "false",
  },
};

/** `comparison` is a plumbing command with its operands, such as `["diff-tree", base, head]`. */
export async function runDiff(git: Git, comparison: readonly string[]): Promise<DiffEntry[]> {
  const args = comparison.toSpliced(1, 0, ...DIFF_FLAGS);
  const { bytes, overflowed } = await git.run(args, { ...DIFF_OPTIONS, maxBytes: MAX_CHANGE_BYTES });
  if (overflowed) throw new ChangeTooLarge();
  return parseRawDiff(bytes);
}

/** The file list comes from the NUL-separated records, where no name is quoted or ambiguous. */
export function parseRawDiff(output: Buffer): DiffEntry[] {
  let at = 0;
  const field = (): string => {
    const end = output.indexOf(0, at);
    if (end < 0) throw gitFailure(["diff"], "its output is cut short");
    const text = output.toString("utf8", at, end);
    at = end + 1;
    return text;
  };
  const idOrNull = (id: string): string | null => (/^0+$/.test(id) ? null : id);
  const records: Omit<DiffEntry, "patch">[] = [];
  while (output[at] === 0x3a) {
    const [oldMode = "", newMode = "", oldId = "", newId = "", score = ""] = field().slice(1).split(" ");
    const status = score.charAt(0);
    const oldPath = field();
    const path = status === "R" ? field() : oldPath;
    records.push({ status, path, oldPath, oldMode, newMode, oldId: idOrNull(oldId), newId: idOrNull(newId) });
    checkFileCount(records.length);
  }
  if (at < output.length && output[at] !== 0) throw gitFailure(["diff"], "its output is not a diff");
  const patches = patchesOf(output.subarray(at + 1));
  return records.map((record) => ({ ...record, patch: patches.get(`b/${record.path}`) ?? null }));
}

/** Every content line has a sign before it, so only a header can start a line with `diff --git`. */
function patchesOf(output: Buffer): Map<string, Patch> {
  const patches = new Map<string, Patch>();
  for (let start = output.indexOf("diff --git "); start >= 0 && start < output.length; ) {
    const end = output.indexOf("\ndiff --git ", start) + 1 || output.length;
    const section = output.subarray(start, end);
    // The names on the `---` and `+++` lines lose their trailing spaces, and add nothing to the lines above.
    const body = section.indexOf("\n--- ") + 1 || section.length;
    const [header] = parsePatch(section.toString("utf8", 0, body));
    if (!header?.newFileName) throw gitFailure(["diff"], "a file's header cannot be read");
    patches.set(header.newFileName, {
      opaque: header.isBinary === true,
      hunks: () => parsePatch(section.toString("utf8", body))[0]?.hunks ?? [],
    });
    start = end;
  }
  return patches;
}
