import { execFile } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parse } from "yaml";
import { repository, scratch } from "../repository.ts";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

export const NO_TODO = `rules:
  - { id: no-todo, description: Finish it., priority: P0, triggers: [{ type: regex, pattern: TODO }], actions: [{ type: block }] }
`;

export async function run(command, args, options) {
  const { code = 0, stdout, stderr } = await promisify(execFile)(command, args, options).catch((error) => error);
  return { code, log: stdout + stderr };
}

/** A repository of Plumbline's sources as they stand, not yet built. */
export function plumblineSources() {
  const copy = repository();
  for (const path of ["src", "rules", "ci", "scripts", "package.json", "package-lock.json", "tsconfig.json"]) {
    cpSync(join(ROOT, path), join(copy.dir, path), { recursive: true });
  }
  return { ...copy, sha: copy.commit({}) };
}

/** A PATH whose `npm` lends this checkout's packages instead of downloading them, and prints how it was called. */
export function pathWithLocalPackages() {
  const dir = scratch();
  const script = `#!/bin/sh\necho "npm $*"\n[ "$1" != ci ] || ln -sfn "${ROOT}/node_modules" node_modules\n`;
  writeFileSync(join(dir, "npm"), script, { mode: 0o755 });
  return dir + delimiter + process.env.PATH;
}

/** Runs the Action's unconditional shell steps as a runner does. The steps that use other actions are left out. */
export async function runAction({ actionPath, cwd, env, inputs, only = /./ }) {
  const defaults = Object.fromEntries(Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default]));
  const contexts = { inputs: { ...defaults, ...inputs }, env, github: { action_path: actionPath } };
  const lookUp = (name) => name.split(".").reduce((value, key) => value?.[key], contexts);
  const evaluate = (text) =>
    text.replace(/\$\{\{ (.+?) \}\}/g, (_, names) => names.split(" || ").map(lookUp).find(Boolean) ?? "");
  let log = "";
  for (const step of ACTION.runs.steps.filter((each) => each.run && !each.if && only.test(each.name))) {
    const own = Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, evaluate(value)]));
    const result = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
      cwd,
      env: { ...env, ...own },
    });
    log += result.log;
    if (result.code !== 0) return { code: result.code, log };
  }
  return { code: 0, log };
}
