import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { parseRemote } from "../adapters/forges/location.ts";
import { remoteUrls } from "../adapters/git/remote.ts";
import { findRepository, type Repository } from "../adapters/git/repository.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { isRulesFile, RULES_FILE } from "../policy/policy.ts";
import { ciRecipe, HOOK_COMMAND, RECIPES, type RecipeName } from "./ci-recipes.ts";
import { type AgentHost, type McpSetup, mcpConfig, mergeMcpConfig } from "./mcp-config.ts";
import { STARTER_RULES } from "./starter-rules.ts";

export interface InitOptions {
  /** True chooses by the forge of the repository's remote. */
  readonly ci?: RecipeName | true;
  /** Plumbline's own repository, as `URL#REF`. */
  readonly source?: string;
  readonly model?: string;
  /** Coding agents to tell of the MCP server. */
  readonly mcp?: readonly AgentHost[];
}

/** What became of one file. Nothing that it held is lost. */
export interface Written {
  readonly path: string;
  readonly outcome: "created" | "added" | "kept";
  /** What the user should add to a file that was there already. */
  readonly addition: string | null;
}

export interface SetUp {
  readonly files: readonly Written[];
  readonly nextSteps: readonly string[];
}

interface Wanted {
  readonly path: string;
  readonly content: string;
  readonly executable?: boolean;
  readonly addition?: string | null;
}

async function create({ path, content, executable, addition }: Wanted, host: Host): Promise<Written> {
  const shown = relative(host.cwd, path);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { flag: "wx", mode: executable ? 0o755 : 0o644 });
    return { path: shown, outcome: "created", addition: null };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") {
      throw new PlumblineError(`Cannot write ${shown}: ${messageOf(error)}`, "Check the folder's permissions.");
    }
    const done = (await readFile(path, "utf8").catch(() => "")) === content;
    return { path: shown, outcome: "kept", addition: done ? null : (addition ?? null) };
  }
}

async function recipeFor(repository: Repository, host: Host): Promise<RecipeName> {
  const [project] = (await remoteUrls(repository.git)).flatMap((remote) => parseRemote(remote, host.env) ?? []);
  if (project) return project.server.kind;
  throw new PlumblineError(
    "The repository's remote does not say which forge it is on",
    `Give --ci one of ${RECIPES.join(", ")}.`,
  );
}

async function hookPath(path: string, git: Repository["git"]): Promise<string> {
  const args = ["config", "--null", "--show-scope", "--path", "--get-all", "core.hooksPath"];
  // The last value is that of our own git commands, which switch hooks off.
  const [scope, folder] = (await git.run(args)).stdout.split("\0").slice(0, -3).slice(-2);
  if (!folder) return join((await git.run(["rev-parse", "--git-common-dir"])).stdout.trim(), path);
  if (scope === "local" || scope === "worktree" || !isAbsolute(folder)) return join(folder, relative("hooks", path));
  throw new PlumblineError(
    `Git takes every repository's hooks from ${folder}`,
    `Add "${HOOK_COMMAND}" to the pre-commit hook there, or first run "git config core.hooksPath .git/hooks".`,
  );
}

async function ciFiles(
  repository: Repository | null,
  options: InitOptions,
  host: Host,
): Promise<{ files: Wanted[]; nextSteps: readonly string[] }> {
  if (!options.ci) {
    if (options.source !== undefined) throw new PlumblineError("--source needs --ci", "Add --ci.");
    if (options.model === undefined) return { files: [], nextSteps: [] };
    throw new PlumblineError(
      "--model needs --ci, because a rules file cannot choose the model",
      "Add --ci, or set PLUMBLINE_MODEL for your own reviews.",
    );
  }
  if (!repository?.root) throw new PlumblineError(`${host.cwd} is not in a git working tree`, "Run `git init` first.");
  const { root, git } = repository;
  const name = options.ci === true ? await recipeFor(repository, host) : options.ci;
  const [url, ref] = options.source?.split("#") ?? [];
  if (url && !ref) {
    throw new PlumblineError(
      "--source names no commit",
      "End it with #COMMIT, the full id of a commit that you trust.",
    );
  }
  if (name !== "git-hook" && !url) {
    const advice = "Add --source URL#COMMIT, naming the copy of Plumbline's repository that you trust.";
    throw new PlumblineError("Plumbline is not on npm, so CI must be told where to fetch it", advice);
  }
  const { files, nextSteps } = ciRecipe(name, { source: url && ref ? { url, ref } : undefined, model: options.model });
  const placeOf = async (path: string): Promise<string> =>
    resolve(root, name === "git-hook" ? await hookPath(path, git) : path);
  return {
    files: await Promise.all(files.map(async (file) => ({ ...file, path: await placeOf(file.path) }))),
    nextSteps,
  };
}

async function introduce(agent: AgentHost, setup: McpSetup): Promise<Written> {
  const { path, text } = mcpConfig(agent, setup);
  const { outcome } = await mergeMcpConfig(agent, setup);
  return outcome === "manual" ? { path, outcome: "kept", addition: text } : { path, outcome, addition: null };
}

/** Writes a starter rules file, and any CI and MCP files. Everything is checked before the first write. */
export async function initialise(options: InitOptions & Omit<McpSetup, "root">, host: Host): Promise<SetUp> {
  const repository = await findRepository(host.cwd, host);
  const root = repository?.root ?? host.cwd;
  const ci = await ciFiles(repository, options, host);
  const rulesFile = (await readdir(root)).find(isRulesFile) ?? RULES_FILE;
  const files: Written[] = [];
  for (const file of [{ path: join(root, rulesFile), content: STARTER_RULES }, ...ci.files])
    files.push(await create(file, host));
  for (const agent of options.mcp ?? []) files.push(await introduce(agent, { ...options, root }));
  return {
    files,
    nextSteps: [
      ...ci.nextSteps,
      "Run `plumbline review` to review this branch, or `plumbline doctor` to check the set-up.",
    ],
  };
}
