import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, PlumblineError } from "../../core/error.ts";
import { contentOf, diskContent } from "./content.ts";
import { rewrite } from "./rewrite.ts";

/** One file of a fix, as git stores it. Null where there is none. */
export interface FixedFile {
  readonly path: string;
  readonly before: Buffer | null;
  readonly after: Buffer | null;
}

function isBehindLink(folder: string): boolean {
  if (lstatSync(folder, { throwIfNoEntry: false }) === undefined) return isBehindLink(dirname(folder));
  return !existsSync(folder) || realpathSync.native(folder) !== folder;
}

/** Undefined if the file has changed in a way that the fix does not fit. */
function merged(root: string, { path, before, after }: FixedFile): Buffer | null | undefined {
  const file = join(root, path);
  const exists = lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  if (isBehindLink(dirname(file)) || (exists && diskContent(root, path).kind !== "text")) return undefined;
  const bytes = exists ? readFileSync(file) : null;
  if (bytes && before?.equals(bytes)) return after;
  const textIn = (each: Buffer | null): string | null => each && contentOf(each).text;
  const result = rewrite(bytes && { bytes, text: contentOf(bytes).text }, {
    path,
    before: textIn(before),
    after: textIn(after),
  });
  return result === null || Buffer.isBuffer(result) ? result : undefined;
}

/**
 * Puts a fix into the working tree, around whatever the user has changed meanwhile. If a file does not take it, nothing is
 * written and the paths of such files are given. It never waits between reading and writing, and replaces each file whole.
 */
export function writeBack(root: string, files: readonly FixedFile[]): string[] {
  const results = files.map((file) => ({ path: file.path, bytes: merged(root, file) }));
  const conflicts = results.filter(({ bytes }) => bytes === undefined).map(({ path }) => path);
  if (conflicts.length > 0) return conflicts;
  const writes = results.flatMap(({ path, bytes }, index) => {
    const file = join(root, path);
    return bytes ? [{ file, bytes, aside: join(dirname(file), `.plumbline-${process.pid}-${index}`) }] : [];
  });
  try {
    for (const { file, bytes, aside } of writes) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(aside, bytes, { flag: "wx" });
      if (existsSync(file)) chmodSync(aside, lstatSync(file).mode);
    }
  } catch (cause) {
    for (const { aside } of writes) rmSync(aside, { force: true });
    throw new PlumblineError(
      `Could not write the fix: ${messageOf(cause)}`,
      "No file was changed. Make the folder writable, or use --dry-run.",
      { cause },
    );
  }
  for (const { file, aside } of writes) renameSync(aside, file);
  for (const { path, bytes } of results) if (bytes === null) rmSync(join(root, path), { force: true });
  return [];
}
