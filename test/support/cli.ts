import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/** The built command. `npm test` builds it first. */
export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Starts the built command in `dir`. `done` resolves to its exit code and output. */
export function startPlumbline({ dir, env }, args, { input = "", env: extra = {} } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: dir, env: { ...env, ...extra } });
  child.stdin.on("error", () => {}).end(input);
  const exited = new Promise((resolve) => child.on("close", resolve));
  const done = Promise.all([exited, text(child.stdout), text(child.stderr)]).then(([code, stdout, stderr]) => ({
    code,
    stdout,
    stderr,
  }));
  return { child, done };
}

export function plumbline(place, args, options = {}) {
  return startPlumbline(place, args, options).done;
}

/** Runs `plumbline review --format json`, and adds the parsed `report` and all its `findings`. */
export async function reviewJson(place, args = [], options = {}) {
  const result = await plumbline(place, ["review", "--format", "json", ...args], options);
  if (!result.stdout) throw new Error(`No report (exit ${result.code}): ${result.stderr}`);
  const report = JSON.parse(result.stdout);
  return { ...result, report, findings: [...report.violations, ...report.suggestions] };
}
