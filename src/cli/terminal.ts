import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { addAbortSignal } from "node:stream";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";

/** What a command has of its process. */
export interface Terminal {
  readonly host: Host;
  /** Whether stdout takes colour. */
  readonly colour: boolean;
  /** Writes a result to stdout, once the progress line is out of its way. */
  print(text: string): void;
  /** Writes a line to stderr. */
  warn(line: string): void;
  /** Sets the exit code. */
  exit(code: number): void;
}

/** Work that ends sooner than this shows no progress at all. */
const QUIET_MS = 700;
/** In a log, where lines cannot be redrawn, progress is noted this often. */
const LOG_EVERY_MS = 15_000;

interface Progress {
  show(message: string): void;
  clear(): void;
}

function progressOn(stream: NodeJS.WriteStream): Progress {
  let latest = "";
  let timer: NodeJS.Timeout | undefined;
  let drawn = false;
  const draw = (): void => {
    const seconds = `${Math.round(process.uptime())} s`;
    const line = `${latest.replace(/\p{Cc}/gu, " ")} (${seconds})`;
    stream.write(stream.isTTY ? `\r\x1b[K${line.slice(0, (stream.columns || 80) - 1)}` : `${line}\n`);
    drawn = stream.isTTY;
  };
  return {
    show(message) {
      latest = message;
      timer ??= setInterval(draw, stream.isTTY ? QUIET_MS : LOG_EVERY_MS).unref();
    },
    clear() {
      clearInterval(timer);
      timer = undefined;
      if (drawn) stream.write("\r\x1b[K");
      drawn = false;
    },
  };
}

export function openTerminal(host: Omit<Host, "progress">): Terminal & { close(): number } {
  const progress = progressOn(process.stderr);
  const { NO_COLOR, FORCE_COLOR, TERM } = host.env;
  let exitCode = 0;
  return {
    host: { ...host, progress: progress.show },
    colour: !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb"),
    print(text) {
      progress.clear();
      process.stdout.write(text);
    },
    warn(line) {
      progress.clear();
      process.stderr.write(`${line}\n`);
    },
    exit(code) {
      exitCode = code;
    },
    close() {
      progress.clear();
      return exitCode;
    },
  };
}

/** As much as the largest change. Without it, a pipe that never ends would take all memory. */
const MAX_INPUT_MB = 200;

/** The file that a flag names; `-` is standard input. */
export async function readInput(path: string, flag: string, host: Host): Promise<Buffer> {
  const source = path === "-" ? process.stdin : createReadStream(resolve(host.cwd, path));
  const chunks: Buffer[] = [];
  let room = MAX_INPUT_MB * 2 ** 20;
  try {
    for await (const chunk of addAbortSignal(host.signal, source)) {
      room -= chunk.length;
      if (room < 0) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new PlumblineError(`Cannot read ${path}: ${messageOf(error)}`, `Give ${flag} a readable file.`);
  }
  if (room >= 0) return Buffer.concat(chunks);
  const name = path === "-" ? "Standard input" : path;
  throw new PlumblineError(`${name} is larger than ${MAX_INPUT_MB} MB`, `Give ${flag} a smaller part of it.`);
}

export async function readTextInput(path: string, flag: string, host: Host): Promise<string> {
  return new TextDecoder().decode(await readInput(path, flag, host));
}
