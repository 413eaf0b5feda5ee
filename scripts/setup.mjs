// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
// --test-tools also installs what tests and checks need.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { installAll, installForBuild } from "./packages.mjs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const installed = "node_modules/.package-lock.json";
const hasTestTools = existsSync("node_modules/vitest");
const wantsTestTools = hasTestTools || process.argv[2] === "--test-tools";
const isStale = modified(installed) < modified("package-lock.json") || !existsSync("node_modules/esbuild");
if (isStale || wantsTestTools !== hasTestTools) (wantsTestTools ? installAll : installForBuild)();

const sources = ["src", "scripts"].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((path) => join(folder, path)),
);
if (modified("dist/cli.js") < Math.max(...[installed, ...sources].map(modified)))
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: ["ignore", 2, 2] });
