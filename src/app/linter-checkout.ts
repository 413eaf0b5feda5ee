import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { borrowDependencies } from "../adapters/dependencies.ts";
import { UNSAFE_PATH } from "../adapters/git/folder.ts";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import type { FileChange } from "../core/change.ts";
import { chunks } from "../core/lists.ts";
import type { Snapshot, Subject } from "../core/snapshot.ts";

const FILES_AT_ONCE = 500;

async function holds(root: string, file: FileChange): Promise<boolean> {
  if (file.status === "removed") return !existsSync(join(root, file.path));
  if (file.kind !== "text") return true;
  const bytes = await readFile(join(root, file.path)).catch(() => null);
  if (bytes === null) return false;
  const lines = new TextDecoder().decode(bytes).split(/\r?\n/);
  const expected = file.text.split("\n");
  const same = (from: number, to?: number): boolean =>
    lines.slice(from, to).join("\n") === expected.slice(from, to).join("\n");
  return file.known ? file.known.every(({ line, endLine }) => same(line - 1, endLine)) : same(0);
}

async function holdsChange(root: string, files: readonly FileChange[]): Promise<boolean> {
  for (const file of files) if (!(await holds(root, file))) return false;
  return true;
}

async function layOut(snapshot: Snapshot, folder: string, signal: AbortSignal): Promise<string[]> {
  const paths = (await snapshot.list()).filter((path) => !UNSAFE_PATH.test(path) && !isSecretFile(path));
  for (const some of chunks(paths, FILES_AT_ONCE)) {
    signal.throwIfAborted();
    for (const [path, text] of await snapshot.read(some)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      // A snapshot keeps no modes, and a team's script must still start.
      await writeFile(join(folder, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  }
  return paths;
}

/**
 * Calls `use` with a folder that holds the code under review: the working tree if it does, or else a temporary copy.
 * Null when there is neither. A `sandboxed` linter always gets a copy, since the working tree has secret files and
 * `.git`, and may read the `borrowed` folders.
 */
export async function withCheckout<Result>(
  subject: Subject,
  sandboxed: boolean,
  signal: AbortSignal,
  use: (folder: string, borrowed: readonly string[]) => Promise<Result>,
): Promise<Result | null> {
  const { root, after, change } = subject;
  if (!sandboxed && root !== null && (await holdsChange(root, change.files))) return use(await realpath(root), []);
  if (after === null) return null;
  const folder = await realpath(await mkdtemp(join(tmpdir(), "plumbline-lint-")));
  try {
    const paths = await layOut(after, folder, signal);
    // The links come last, so that nothing is ever written through one.
    const borrowed = root === null ? [] : borrowDependencies(root, folder, paths, !sandboxed);
    const copied = change.files.filter(({ path }) => !isSecretFile(path));
    return (await holdsChange(folder, copied)) ? await use(folder, borrowed) : null;
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
