import { createRequire } from "node:module";

const load = createRequire(import.meta.url);

/** The native parser. It is required, since importing a CommonJS package also scans its source for exports. */
export function loadEngine(): typeof import("@ast-grep/napi") {
  return load("@ast-grep/napi");
}

/** Where the compiled grammar for this platform is. Throws if its pack is not installed or has none. */
export function libraryPathOf(id: string): string {
  return load(`@ast-grep/lang-${id}`).libraryPath;
}
