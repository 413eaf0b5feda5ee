import {
  accessSync,
  constants,
  existsSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const load = createRequire(import.meta.url);

/** Where the build puts this platform's grammars, seen from a chunk. Run from source, there is no such folder. */
const BUNDLED = fileURLToPath(new URL(`../grammars/${process.platform}-${process.arch}`, import.meta.url));

let unpackedInto: string | undefined;

/** The native parser. It is required, since importing a CommonJS package also scans its source for exports. */
export function loadEngine(): typeof import("@ast-grep/napi") {
  return load("@ast-grep/napi");
}

/** The package's own folder, where they last. If it is read-only, a private one that lasts as long as the process. */
function folderToUnpackInto(): string {
  try {
    accessSync(BUNDLED, constants.W_OK);
    return BUNDLED;
  } catch {
    const folder = mkdtempSync(join(tmpdir(), "plumbline-grammars-"));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }
}

/** A tarball that was packed on another platform holds this one's grammars compressed. */
function unpack(name: string): string {
  const library = process.getBuiltinModule("node:zlib").brotliDecompressSync(readFileSync(join(BUNDLED, `${name}.br`)));
  unpackedInto ??= folderToUnpackInto();
  const path = join(unpackedInto, name);
  // Another run may be loading it at this moment, and must not find half of it.
  const partial = `${path}.${crypto.randomUUID()}`;
  writeFileSync(partial, library);
  renameSync(partial, path);
  return path;
}

/** Where the compiled grammar for this platform is. Throws if there is none. */
export function libraryPathOf(id: string): string {
  if (!existsSync(BUNDLED)) return load(`@ast-grep/lang-${id}`).libraryPath;
  const path = join(BUNDLED, `${id}.so`);
  return existsSync(path) ? path : unpack(`${id}.so`);
}
