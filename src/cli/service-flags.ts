import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { stateDirectory } from "../app/directories.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { INSTANCE_NAME } from "../report/marker.ts";
import type { Controls } from "../service/serve.ts";
import { DEFAULTS, LOG_LEVELS, type WorkSettings } from "../service/settings.ts";
import { withEnvFile } from "./environment.ts";
import { addFixFlags, type FixFlags, fixOptionsOf } from "./fix-flags.ts";
import { addReviewFlags, type ReviewFlags, reviewOptionsOf } from "./review-flags.ts";
import type { Terminal } from "./terminal.ts";
import { count, duration, oneOf } from "./values.ts";

const SERVICE_GROUP = "Service (each also as a variable, such as PLUMBLINE_DATA_DIR):";

export interface WorkFlags
  extends ReviewFlags,
    FixFlags,
    Partial<
      Pick<
        WorkSettings,
        "dataDir" | "repos" | "fixRepos" | "instance" | "jobs" | "dailyTokens" | "keepDays" | "logLevel"
      >
    >,
    Partial<Omit<WorkSettings["filters"], "drafts">> {
  readonly drafts?: "review" | "skip";
  readonly retryDelay?: number;
  readonly mirrorMb?: number;
}

/** Commas part the globs, except between braces. */
function globs(text: string, earlier: readonly string[] = []): string[] {
  const given = text.split(/,(?![^{]*\})/).map((glob) => glob.trim());
  if (given.every((glob) => /[^!]/.test(glob))) return [...earlier, ...given];
  throw new InvalidArgumentError("Give names or globs with commas between them, such as acme/*,!acme/old.");
}

function instanceName(text: string): string {
  if (INSTANCE_NAME.test(text)) return text;
  throw new InvalidArgumentError("Give up to 40 lower-case letters, digits and hyphens.");
}

/** The flags that `serve` and `sweep` share. It leaves the service's group of the help open. */
export function addWorkFlags(command: Command): Command {
  const { jobs, dailyTokens, retryDelayMs, keepDays, mirrorMegabytes } = DEFAULTS;
  return addFixFlags(addReviewFlags(command))
    .option("--env-file <file>", "read variables from this file; those already set win")
    .optionsGroup(SERVICE_GROUP)
    .option("--data-dir <dir>", "for the database, mirrors and cache (default: ~/.local/state/plumbline)")
    .option("--repos <globs>", "serve these repositories (default: all that the account is a member of)", globs)
    .option("--fix-repos <globs>", "also fix pull requests in these repositories (default: none)", globs)
    .addOption(new Option("--drafts <choice>", "review or skip (default: skip)").argParser(oneOf(["review", "skip"])))
    .option("--authors <globs>", "review these authors' pull requests; ! leaves one out", globs)
    .option("--branches <globs>", "review pull requests into these branches", globs)
    .option("--labels <globs>", "review pull requests with one of these labels, and none of those with !", globs)
    .option("--instance <name>", "keep comments and status apart from another set-up's", instanceName)
    .option("--jobs <n>", `pull requests at a time (default: ${jobs})`, count)
    .option("--daily-tokens <n>", `token budget of a repository for a day (default: ${dailyTokens})`, count)
    .option("--retry-delay <time>", `first wait after a failure (default: ${retryDelayMs / 1000}s)`, duration)
    .option("--keep-days <n>", `how long reviews and outcomes are kept (default: ${keepDays})`, count)
    .option("--mirror-mb <n>", `disk space for copies of repositories (default: ${mirrorMegabytes})`, count)
    .option("--log-level <level>", `${LOG_LEVELS.join(", ")} (default: info)`, oneOf(LOG_LEVELS));
}

/** Gives each of the service's flags that was left out the value of its variable, which may come from `--env-file`. */
function fillFromEnvironment(command: Command, { env }: Host): void {
  for (const option of command.options.filter(({ helpGroupHeading }) => helpGroupHeading === SERVICE_GROUP)) {
    const variable = `PLUMBLINE_${option.name().replaceAll("-", "_").toUpperCase()}`;
    const text = env[variable]?.trim();
    if (!text || command.getOptionValueSource(option.attributeName()) === "cli") continue;
    try {
      command.setOptionValue(option.attributeName(), option.parseArg ? option.parseArg(text, undefined) : text);
    } catch (error) {
      throw new PlumblineError(`${variable} cannot be "${text}"`, messageOf(error));
    }
  }
}

/** Takes the signals over: the first drains, and a second interrupts the runs under way. */
export function serviceProcess(command: Command, terminal: Terminal): { host: Host; controls: Controls } {
  const [drain, interrupt] = [new AbortController(), new AbortController()];
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.removeAllListeners(name).on(name, () => (drain.signal.aborted ? interrupt : drain).abort());
  }
  // PM2 listens on a channel inside the process, which would keep it alive, and "online", after the service has ended.
  process.channel?.unref();
  const { envFile } = command.opts<{ envFile?: string }>();
  const { cwd, env } = terminal.host;
  const named = envFile === undefined ? {} : withEnvFile(process.env, resolve(cwd, envFile), "fail");
  if (named.NODE_EXTRA_CA_CERTS && !process.env.NODE_EXTRA_CA_CERTS) {
    const advice = "Node reads it only as it starts. Set it in the environment that starts the service.";
    throw new PlumblineError(`NODE_EXTRA_CA_CERTS has no effect in ${envFile}`, advice);
  }
  const host = { cwd, env: { ...env, ...named }, signal: interrupt.signal, progress(): void {} };
  fillFromEnvironment(command, host);
  return { host, controls: { drain: drain.signal, write: (line) => terminal.warn(line.trimEnd()) } };
}

export async function workSettingsOf(flags: WorkFlags, host: Host): Promise<WorkSettings> {
  const { repos = [], fixRepos = [], authors = [], branches = [], labels = [], instance } = flags;
  const dataDir = resolve(host.cwd, flags.dataDir ?? stateDirectory(host.env));
  const databaseUrl = host.env.PLUMBLINE_DATABASE_URL?.trim();
  if (databaseUrl && !/^postgres(ql)?:\/\//i.test(databaseUrl)) {
    const advice = "Write it as postgres://USER:PASSWORD@HOST/DATABASE, or leave it unset for SQLite.";
    throw new PlumblineError("PLUMBLINE_DATABASE_URL is not a PostgreSQL URL", advice);
  }
  return {
    ...{ dataDir, databaseUrl, repos, fixRepos, instance },
    filters: { drafts: flags.drafts === "review", authors, branches, labels },
    review: { ...(await reviewOptionsOf(flags, host)), cacheDir: flags.cacheDir ?? join(dataDir, "cache") },
    fix: fixOptionsOf(flags),
    jobs: flags.jobs ?? DEFAULTS.jobs,
    dailyTokens: flags.dailyTokens ?? DEFAULTS.dailyTokens,
    retryDelayMs: flags.retryDelay ?? DEFAULTS.retryDelayMs,
    keepDays: flags.keepDays ?? DEFAULTS.keepDays,
    mirrorMegabytes: flags.mirrorMb ?? DEFAULTS.mirrorMegabytes,
    logLevel: flags.logLevel ?? "info",
  };
}
