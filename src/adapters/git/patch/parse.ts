import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { messageOf, PlumblineError } from "../../../core/error.ts";
import { type Content, kindOfMode, withoutText } from "../content.ts";
import { modeNote } from "../edits.ts";
import { ChangeTooLarge, checkFileCount, MAX_CHANGE_BYTES } from "../limits.ts";
import { countLines, type Part, partsOf, withoutTextBelow } from "./mail.ts";
import { NO_FILE, pathOf, safePath, splitNames } from "./names.ts";

/** What one commit of a diff does to one file. */
export interface FilePatch extends Omit<Content, "text"> {
  readonly path: string;
  /** The same as `path` unless the file is renamed or copied. */
  readonly oldPath: string;
  /** A plain diff's new name as written, in case what looked like a prefix is a real folder. */
  readonly writtenPath: string | null;
  readonly action: "add" | "modify" | "remove" | "copy";
  readonly hunks: readonly StructuredPatchHunk[];
}

export interface PatchCommit {
  readonly message: string | null;
  readonly loggedAt: Part["loggedAt"];
  readonly files: readonly FilePatch[];
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with the escape character
const [COLOURED_HEADER, COLOUR] = [/(?:^|\n)\x1b\[[\d;]*m(?:diff |--- |@@ )/, /\x1b\[[\d;]*m/g];
/** `diff -N` dates a missing file to the epoch, in the local time zone. */
const EPOCH = /^(?:1970-01-01|1969-12-31) /;

export function badDiff(cause: string): PlumblineError {
  return new PlumblineError(
    cause,
    "Make it again with `git diff`, `git format-patch` or `diff -u`, and pass it unedited.",
  );
}

/** The commits of a diff, in the order written. Empty input has none. */
export function parseDiff(bytes: Uint8Array): PatchCommit[] {
  if (bytes.length > MAX_CHANGE_BYTES) throw new ChangeTooLarge();
  const decoded = new TextDecoder().decode(bytes).replace(/\r\r?\n/g, "\n");
  const text = COLOURED_HEADER.test(decoded) ? decoded.replace(COLOUR, "").replaceAll("\r\n", "\n") : decoded;
  if (/(?:^|\n)(?:diff --(?:cc|combined) |@@@ -\d)/.test(text)) {
    throw new PlumblineError(
      "This is a combined diff of a merge, which shows only a part of the change.",
      "Review the merge with --commit, or pass `git diff MERGE^ MERGE`.",
    );
  }
  checkLineEnds(text);
  const commits = partsOf(text)
    .map(({ diff, offset, ...facts }) => ({ ...facts, files: filesIn(diff, offset) }))
    .filter(({ files }) => files.length > 0);
  if (commits.length > 0 || text.trim() === "") return commits;
  if (text.includes("\0")) {
    throw new PlumblineError(
      "The diff is not UTF-8 text: it holds NUL bytes, as UTF-16 and compressed files do.",
      "Save it as UTF-8. In PowerShell, use `git diff --output=FILE` in place of `>`.",
    );
  }
  throw badDiff("The input holds no unified diff: no line starts with `diff --git`, or with `---` and then `+++`.");
}

/** Damage that changes every line of code, and so cannot be undone without guessing. */
function checkLineEnds(text: string): void {
  if (/^[^\n]*\r(?:diff |--- |@@ )/.test(text)) throw badDiff("The diff's lines end in CR alone, not in LF or CRLF.");
  if (/\nindex \w+\.\.\w+(?: \d+)?[ \t]+\n/.test(text)) {
    throw badDiff("Spaces were added to the ends of the diff's lines.");
  }
}

function filesIn(diff: string, offset: number): FilePatch[] {
  const sections = diff === "" ? [] : diff.split(/(?<=\n)(?=diff --git )/);
  checkFileCount(sections.length);
  let line = offset;
  return sections.flatMap((section) => {
    const patches = parseSection(section, line);
    line += countLines(section);
    const files = patches.flatMap((patch) => (patch.isGit ? gitFile(patch, section) : plainFile(patch)));
    if (files.some(({ path }) => path === "")) throw badDiff("A file in the diff has no name.");
    return sections.length > 1 || patches[0]?.isGit ? files : [...files, ...filesOnlyMentioned(section)];
  });
}

function parseSection(section: string, offset: number): StructuredPatch[] {
  try {
    const patches = parsePatch(withoutTextBelow(section));
    // jsdiff forgives a header with no ranges, and a side that promises one line and has none.
    const headers = [...section.matchAll(/(?<=^|\n)@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)];
    for (const [index, { oldLines, newLines, oldStart }] of patches.flatMap((patch) => patch.hunks).entries()) {
      const [, oldCount = 1, newCount = 1] = headers[index] ?? [];
      if (Number.isNaN(oldStart) || oldLines !== Number(oldCount) || newLines !== Number(newCount)) {
        throw new Error("a hunk does not have the lines that its @@ header promises");
      }
    }
    return patches;
  } catch (error) {
    const cause = messageOf(error).replace(/(?<=at line )\d+/, (line) => String(Number(line) + offset));
    throw badDiff(`The diff is cut short or damaged: ${cause.slice(0, 200).replace(/(invalid line).*/s, "$1")}.`);
  }
}

function gitFile({ hunks, oldFileName }: StructuredPatch, section: string): FilePatch {
  const header = section.slice(0, section.search(/\n(?:--- |@@ |GIT binary patch)|$/));
  // Read apart from the `---` and `+++` lines, whose prefixes are unknown and one of which may be /dev/null.
  const facts = parseSection(header, 0)[0];
  const pair = header.slice("diff --git ".length).split("\n", 1)[0] ?? "";
  const moved = facts?.isRename || facts?.isCopy;
  const [oldName, newName] =
    moved || pair.includes('"') ? [facts?.oldFileName, facts?.newFileName] : (splitNames(pair, " ") ?? []);
  if (!facts || !oldName || !newName) throw badDiff(`The diff has a header that cannot be read: ${pair.slice(0, 200)}`);
  const path = moved ? safePath(newName.slice(2)) : pathOf(oldName, newName);
  const binary = facts.isBinary || section.startsWith("\nGIT binary patch", header.length);
  const promisesHunks = section.startsWith("\n--- ", header.length) || !(moved || facts.oldMode || facts.newMode);
  if (hunks.length === 0 && !binary && promisesHunks) throw badDiff(`The diff is cut short: ${path} has no hunk.`);
  const mode = facts.newMode ?? facts.oldMode ?? /\nindex \S+ (\d+)/.exec(header)?.[1];
  const added = facts.isCreate || oldFileName === NO_FILE;
  return {
    path,
    oldPath: moved ? safePath(oldName.slice(2)) : path,
    writtenPath: null,
    action: added ? "add" : facts.isDelete ? "remove" : facts.isCopy ? "copy" : "modify",
    kind: kindOfMode(mode) ?? (binary ? "binary" : "text"),
    note: modeNote(facts.oldMode, facts.newMode),
    hunks,
  };
}

function plainFile({ oldFileName, newFileName, oldHeader, newHeader, hunks }: StructuredPatch): FilePatch[] {
  if (oldFileName === undefined || newFileName === undefined) {
    if (hunks.length === 0) return [];
    throw badDiff("The diff has a hunk with no `---` and `+++` lines above it to name its file.");
  }
  const path = pathOf(oldFileName, newFileName);
  if (hunks.length === 0) throw badDiff(`The diff is cut short: ${path} has no hunk.`);
  const added = oldFileName === NO_FILE || (EPOCH.test(oldHeader ?? "") && hunks[0]?.oldLines === 0);
  const removed = newFileName === NO_FILE || (EPOCH.test(newHeader ?? "") && hunks[0]?.newLines === 0);
  const action = added ? "add" : removed ? "remove" : "modify";
  const writtenPath = removed ? null : safePath(newFileName);
  return [{ path, oldPath: path, writtenPath, action, kind: "text", note: null, hunks }];
}

/** `diff -r` gives some files one sentence and no header. They changed too, so they must be listed. */
function filesOnlyMentioned(diff: string): FilePatch[] {
  const sentences = diff.matchAll(/(?<=^|\n)(?:Binary files ([^\n]+) differ|Only in ([^\n]+?): ([^\n]+))(?=\n|$)/g);
  return [...sentences].flatMap(([, pair, folder, name]) => {
    const names = pair ? splitNames(pair, " and ") : null;
    if (pair && !names) return [];
    const path = names ? pathOf(...names) : safePath(`${folder}/${name}`);
    const { kind, note } = names
      ? withoutText("binary")
      : withoutText("unreadable", "the diff names it without its content; use diff -N");
    return [{ path, oldPath: path, writtenPath: null, action: "modify", kind, note, hunks: [] }];
  });
}
