import type { Socket } from "node:net";
import { type Git, gitFailure } from "./command.ts";

export interface GitObject {
  readonly id: string;
  readonly size: number;
  /** Null when the object is larger than the caller's limit. */
  readonly bytes: Buffer | null;
}

/** Reads an object by its id or by a full ref name. Null if there is none. */
export type ReadObject = (name: string, maxBytes?: number) => Promise<GitObject | null>;

interface Request {
  readonly maxBytes: number;
  resolve(object: GitObject | null): void;
  reject(reason: unknown): void;
}

const IDLE_MS = 500;

/** All reads share one `git cat-file --batch`. It starts on demand and ends when idle, so callers close nothing. */
export function objectReader(git: Git): ReadObject {
  let send: ((name: string, request: Request) => void) | null = null;

  function connect(): NonNullable<typeof send> {
    const { child, finished } = git.start(["cat-file", "--batch"]);
    const pending = new Map<number, Request>();
    let sent = 0;
    let answered = 0;
    let idle: NodeJS.Timeout | undefined;
    const keepNodeAlive = (method: "ref" | "unref"): void => {
      for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket)[method]();
    };
    const retire = (): void => {
      if (send === enqueue) send = null;
      child.stdin.end();
    };
    const enqueue = (name: string, request: Request): void => {
      if (pending.size === 0) {
        clearTimeout(idle);
        keepNodeAlive("ref");
      }
      pending.set(sent++, request);
      // Names that are asked for together go in one write.
      if (child.stdin.writableCorked === 0) {
        child.stdin.cork();
        process.nextTick(() => child.stdin.uncork());
      }
      child.stdin.write(`${name}\n`);
    };
    const answer = (object: GitObject | null): void => {
      pending.get(answered)?.resolve(object);
      pending.delete(answered++);
      if (pending.size > 0) return;
      keepNodeAlive("unref");
      idle = setTimeout(retire, IDLE_MS).unref();
    };
    const fail = (reason: unknown): void => {
      retire();
      for (const request of pending.values()) request.reject(reason);
    };
    child.stdout.on(
      "data",
      replyParser(() => pending.get(answered)?.maxBytes ?? 0, answer),
    );
    finished.then(() => fail(gitFailure(["cat-file"], "it stopped before it had answered")), fail);
    return enqueue;
  }

  return (name, maxBytes = Number.POSITIVE_INFINITY) =>
    new Promise((resolve, reject) => {
      if (/[\0\r\n]/.test(name)) return resolve(null);
      send ??= connect();
      send(name, { maxBytes, resolve, reject });
    });
}

/** A reply is `ID TYPE SIZE`, LF, the content and LF; or one line that says why there is none. */
function replyParser(limit: () => number, emit: (object: GitObject | null) => void): (chunk: Buffer) => void {
  let header = "";
  let object: GitObject | null = null;
  let filled = 0;
  return (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      if (object) {
        const count = Math.min(object.size + 1 - filled, chunk.length - at);
        if (object.bytes) chunk.copy(object.bytes, filled, at, at + count);
        at += count;
        filled += count;
        if (filled <= object.size) return;
        emit(object);
        object = null;
        continue;
      }
      const end = chunk.indexOf(10, at);
      header += chunk.toString("latin1", at, end < 0 ? undefined : end);
      if (end < 0) return;
      at = end + 1;
      const [, id, digits] = /^([0-9a-f]+) [a-z]+ (\d+)$/.exec(header) ?? [];
      const size = Number(digits);
      header = "";
      filled = 0;
      if (id) object = { id, size, bytes: size > limit() ? null : Buffer.allocUnsafe(size) };
      else emit(null);
    }
  };
}

/** For an object that a tree or the index names, whose absence means a damaged or incomplete clone. */
export async function requireObject(read: ReadObject, id: string, maxBytes?: number): Promise<GitObject> {
  const object = await read(id, maxBytes);
  if (!object) throw gitFailure(["cat-file"], `the object ${id} is missing from this clone`);
  return object;
}

/** Sizes by id, without loading anything. */
export async function sizesOf(git: Git, ids: readonly string[]): Promise<ReadonlyMap<string, number>> {
  if (ids.length === 0) return new Map();
  const { stdout } = await git.run(["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` });
  return new Map([...stdout.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id, size]) => [String(id), Number(size)]));
}
