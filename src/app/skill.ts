import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { pathBelow } from "../adapters/git/paths.ts";
import { buildSkill } from "../calibrate/skill.ts";
import { SKILL_NAME } from "../calibrate/skill-text.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { homeOf } from "./mcp-case.ts";
import { openHome } from "./rules-bench.ts";
import { applyFolder, folderFaults, MANIFEST, planFolder } from "./skill-folder.ts";

/** Codex, Gemini CLI and Cursor read the first, and Claude Code only the second. */
const [SHARED, CLAUDE] = [".agents/skills", ".claude/skills"];

export interface SkillOptions {
  readonly rules?: string;
  /** A folder of skills to write in, in place of the usual ones. */
  readonly output?: string;
  /** Write under the home folder, for every repository. */
  readonly user?: boolean;
  /** Write nothing. */
  readonly check?: boolean;
}

export interface SkillResult {
  readonly version: string;
  readonly notices: readonly string[];
  /** Each with the files that were out of date. Paths are as the user would type them. */
  readonly folders: readonly { readonly path: string; readonly stale: readonly string[] }[];
}

function shown(folder: string, { cwd }: Host): string {
  return pathBelow(cwd, folder) === null ? folder : relative(cwd, folder);
}

/** A repository may link one skills folder to the other, but may not send the files elsewhere. */
function inside(root: string, skills: string): string {
  const folder = join(root, skills, SKILL_NAME);
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  if (pathBelow(root, realpathSync.native(existing)) !== null) return folder;
  throw new PlumblineError(
    `${existing} leads out of the repository`,
    "Remove the link, or name a folder with --output.",
  );
}

function foldersFor(root: string, everyAgent: boolean, { output, user }: SkillOptions, host: Host): string[] {
  if (output !== undefined) return [resolve(host.cwd, output, SKILL_NAME)];
  if (user) return [SHARED, CLAUDE].map((skills) => join(host.env.HOME || homedir(), skills, SKILL_NAME));
  // A copy that was installed once must not be left behind with old rules.
  const installed = existsSync(join(root, CLAUDE, SKILL_NAME, MANIFEST));
  return (everyAgent || installed ? [SHARED, CLAUDE] : [SHARED]).map((skills) => inside(root, skills));
}

/** Builds the skill from the working tree's rules. If a user's file is in the way anywhere, nothing is written. */
export async function writeSkill(everyAgent: boolean, options: SkillOptions, host: Host): Promise<SkillResult> {
  const { root, policy } = await openHome(options, host);
  const skill = await buildSkill(policy);
  const plans = await Promise.all(
    foldersFor(root ?? host.cwd, everyAgent, options, host).map((each) => planFolder(each, skill)),
  );
  const blocked = plans.flatMap(({ folder, conflicts }) => conflicts.map((path) => join(shown(folder, host), path)));
  if (!options.check) {
    if (blocked.length > 0) {
      throw new PlumblineError(
        `Nothing was written, because Plumbline did not write ${blocked.join(", ")} as ${blocked.length > 1 ? "they stand" : "it stands"}`,
        "Move your text into the rules file or a file of another name, delete this one, and run the command again.",
      );
    }
    for (const plan of plans) await applyFolder(plan);
  }
  const folders = plans.map(({ folder, write, remove, conflicts }) => ({
    path: shown(folder, host),
    stale: [...write.keys(), ...remove, ...conflicts].sort(),
  }));
  return { version: skill.version, notices: policy.notices, folders };
}

/** By default, the repository's built skill. */
export async function validateSkill(
  given: string | undefined,
  host: Host,
): Promise<{ path: string; faults: string[] }> {
  const folder =
    given === undefined
      ? join(await homeOf(host), SHARED, SKILL_NAME)
      : resolve(host.cwd, given.replace(/SKILL\.md$/, ""));
  return { path: shown(folder, host) || ".", faults: await folderFaults(folder) };
}
