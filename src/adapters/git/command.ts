import { PlumblineError } from "../../core/error.ts";
import type { Environment, Host } from "../../core/host.ts";
import { type ProcessResult, type RunningProcess, runProcess, startProcess } from "../process.ts";

export interface GitOptions {
  readonly env?: Environment;
  /** `-c` settings. They show in the process list, so a credential belongs in `env`. */
  readonly config?: Readonly<Record<string, string>>;
}

interface RunOptions extends GitOptions {
  readonly input?: string | Uint8Array;
  /** Exit codes other than 0 that are answers, not failures. */
  readonly allow?: readonly number[];
  /** When set, longer output is cut and the result says `overflowed`. Otherwise very long output is a failure. */
  readonly maxBytes?: number;
  readonly timeoutMs?: number;
}

export interface Git {
  /** Rejects with git's own message when it fails. A warning from a command that succeeds is no failure. */
  run(args: readonly string[], options?: RunOptions): Promise<ProcessResult>;
  /** For streaming. `finished` rejects as `run` does. */
  start(args: readonly string[], options?: GitOptions): RunningProcess & { readonly finished: Promise<void> };
}

/** What git exports to a hook. These describe the user's repository, and would misdirect a command in any other. */
export const LOCATION_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_COMMON_DIR",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_QUARANTINE_PATH",
];

const PINNED_ENV: Environment = {
  ...Object.fromEntries(LOCATION_VARIABLES.map((name) => [name, undefined])),
  GIT_DIFF_OPTS: undefined,
  GIT_EXTERNAL_DIFF: undefined,
  GIT_ATTR_SOURCE: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  GIT_FLUSH: undefined,
  GIT_LITERAL_PATHSPECS: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
};

const PINNED_CONFIG = { "core.hooksPath": "/dev/null", "core.fsmonitor": "", "color.ui": "false" };

/** Git in `dir`, which need not be a repository yet. Hooks and prompts are off, and pathspecs are literal. */
export function createGit(dir: string, host: Host, defaults: GitOptions = {}): Git {
  const argumentsOf = (args: readonly string[], { config }: GitOptions): string[] => [
    ...Object.entries({ ...PINNED_CONFIG, ...defaults.config, ...config }).flatMap((pair) => ["-c", pair.join("=")]),
    ...args,
  ];
  const placeOf = ({ env }: GitOptions): Parameters<typeof startProcess>[2] => ({
    cwd: dir,
    env: { ...host.env, ...PINNED_ENV, ...defaults.env, ...env },
    signal: host.signal,
  });
  return {
    async run(args: readonly string[], options: RunOptions = {}): Promise<ProcessResult> {
      const result = await runProcess("git", argumentsOf(args, options), { ...options, ...placeOf(options) });
      if (result.timedOut) throw gitFailure(args, "it ran out of time");
      if (result.overflowed) {
        if (options.maxBytes === undefined) throw gitFailure(args, "it printed too much");
      } else if (result.code !== 0 && !options.allow?.includes(result.code ?? -1)) {
        throw gitFailure(args, result.stderr);
      }
      return result;
    },
    start(args: readonly string[], options: GitOptions = {}): ReturnType<Git["start"]> {
      const running = startProcess("git", argumentsOf(args, options), placeOf(options));
      let stderr = "";
      running.child.stderr.on("data", (chunk: Buffer) => {
        stderr = (stderr + chunk.toString()).slice(-4000);
      });
      const finished = running.closed.then((code) => {
        if (code !== 0) throw gitFailure(args, stderr);
      });
      // A caller that stops early has no use for the outcome.
      finished.catch(() => {});
      return { ...running, finished };
    },
  };
}

export function gitFailure(args: readonly string[], cause: string): PlumblineError {
  return new PlumblineError(
    `git ${args[0]} failed: ${cause.trim().slice(-2000) || "it gave no reason"}`,
    "Put right what git reports, then run the command again.",
  );
}

/** The records of `-z` output. */
export function recordsOf({ stdout }: ProcessResult): string[] {
  return stdout.split("\0").slice(0, -1);
}
