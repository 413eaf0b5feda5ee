import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { PlumblineError } from "../core/error.ts";
import type { Environment } from "../core/host.ts";

interface StartOptions {
  readonly cwd: string;
  /** The child's whole environment. Nothing is inherited. */
  readonly env: Environment;
  readonly signal: AbortSignal;
}

export interface ProcessOptions extends StartOptions {
  readonly input?: string | Uint8Array;
  readonly timeoutMs?: number;
  /** The most output to keep (64 MB by default). A process that prints more is ended. */
  readonly maxBytes?: number;
}

export interface ProcessResult {
  /** Null when a signal ended it. */
  readonly code: number | null;
  readonly timedOut: boolean;
  /** It printed more than `maxBytes`, so the output is cut. */
  readonly overflowed: boolean;
  readonly stdout: string;
  /** `stdout` before decoding. */
  readonly bytes: Buffer;
  readonly stderr: string;
}

export interface RunningProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** The exit code. Rejects if the program cannot start, or with the signal's reason. */
  readonly closed: Promise<number | null>;
  /** Ends the process and everything that it started. */
  kill(): void;
}

const DEFAULT_MAX_BYTES = 64 * 1024 * 1024;
const HAS_GROUPS = process.platform !== "win32";
/** How long output is awaited after the exit. Only a daemon that left the group holds the pipes longer. */
const DRAIN_MS = 2000;

/** Starts a program in a process group of its own, with no shell, for callers that stream. */
export function startProcess(command: string, args: readonly string[], options: StartOptions): RunningProcess {
  const { cwd, env, signal } = options;
  signal.throwIfAborted();
  const child = spawn(command, args, { cwd, env, detached: HAS_GROUPS, windowsHide: true });
  let ended = false;
  const kill = (): void => {
    if (child.pid === undefined || ended) return;
    try {
      process.kill(HAS_GROUPS ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // The group has already gone.
    }
  };
  signal.addEventListener("abort", kill);
  // A program may exit without reading its input; its exit code tells the story.
  child.stdin.on("error", () => {});
  child.on("exit", () => {
    kill();
    ended = true;
  });
  const closed = new Promise<number | null>((resolve, reject) => {
    child.on("error", (cause) => {
      // Node reports a missing folder as it does a missing program.
      const advice = existsSync(cwd) ? `Check that ${command} is installed and on PATH.` : `Check that ${cwd} exists.`;
      reject(new PlumblineError(`Could not start ${command}: ${cause.message}`, advice, { cause }));
    });
    child.on("close", (code) => (signal.aborted ? reject(signal.reason) : resolve(code)));
  }).finally(() => signal.removeEventListener("abort", kill));
  return { child, closed, kill };
}

/**
 * Runs a program to its end. A non-zero exit is a result, not an error. Whatever the program started ends with it.
 * Rejects with a `PlumblineError` if it cannot start (`cause.code` is `ENOENT` when it is not installed).
 */
export async function runProcess(
  command: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessResult> {
  const { child, closed, kill } = startProcess(command, args, options);
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let room = options.maxBytes ?? DEFAULT_MAX_BYTES;
  let timedOut = false;
  const keepIn = (chunks: Buffer[]) => (chunk: Buffer) => {
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    if (room < 0) kill();
  };
  child.stdout.on("data", keepIn(stdout));
  child.stderr.on("data", keepIn(stderr));
  child.stdin.end(options.input);
  const expire = (): void => {
    timedOut = true;
    kill();
  };
  let timer = options.timeoutMs === undefined ? undefined : setTimeout(expire, options.timeoutMs);
  child.on("exit", () => {
    clearTimeout(timer);
    // The immediate lets a busy event loop read what is already in the pipes first.
    timer = setTimeout(() => setImmediate(() => [child.stdout.destroy(), child.stderr.destroy()]), DRAIN_MS);
  });
  const code = await closed.finally(() => clearTimeout(timer));
  const bytes = Buffer.concat(stdout);
  return {
    code,
    timedOut,
    overflowed: room < 0,
    bytes,
    get stdout(): string {
      return bytes.toString();
    },
    stderr: Buffer.concat(stderr).toString(),
  };
}
