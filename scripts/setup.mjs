// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Set-up output goes to stderr, because stdout may be a report.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

const installed = "node_modules/.package-lock.json";
if (modified(installed) < modified("package-lock.json")) run("npm ci --include=dev --ignore-scripts --loglevel=error");

const sources = readdirSync("src", { recursive: true }).map((path) => join("src", path));
if (modified("dist/cli.js") < Math.max(...[installed, ...sources].map(modified))) run("node scripts/build.mjs");
