import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const TOOLS = fileURLToPath(new URL("../../.tools/bin", import.meta.url));

/**
 * The path of a program that a suite needs, for `describe.skipIf(!path)`.
 * Looks where `.ci/run` installs programs, then on PATH. In CI a missing program is an error, not a skip.
 */
export function outsideProgram(name) {
  const path = [TOOLS, ...(process.env.PATH ?? "").split(delimiter)].map((dir) => join(dir, name)).find(existsSync);
  if (path) return path;
  if (process.env.CI) throw new Error(`${name} is not installed, and CI must not skip the tests that need it`);
  console.warn(`Skipping the tests that need ${name}: it is not installed.`);
  return null;
}
