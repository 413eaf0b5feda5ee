import { randomBytes } from "node:crypto";
import { PlumblineError } from "../core/error.ts";

export const MOST_HANDLES = 32;
export const HANDLE_IDLE_MS = 2 * 3_600_000;

/** What an agent holds between calls, under names that it cannot guess. */
export interface Handles<Value> {
  add(value: Value): string;
  has(handle: string): boolean;
  /** Counts as a use. */
  get(handle: string): Value;
}

interface Kind<Value> {
  readonly prefix: string;
  /** The tool that gives such a handle. */
  readonly from: string;
  readonly release?: (value: Value) => void;
}

/** A handle ends when it has been idle too long, or is the least recently used of too many. */
export function createHandles<Value>({ prefix, from, release }: Kind<Value>): Handles<Value> {
  const held = new Map<string, { value: Value; timer: NodeJS.Timeout }>();

  function drop(handle: string): void {
    const entry = held.get(handle);
    if (!entry) return;
    held.delete(handle);
    clearTimeout(entry.timer);
    release?.(entry.value);
  }

  function keep(handle: string, value: Value): void {
    clearTimeout(held.get(handle)?.timer);
    held.delete(handle);
    held.set(handle, { value, timer: setTimeout(() => drop(handle), HANDLE_IDLE_MS).unref() });
  }

  return {
    add(value: Value): string {
      const handle = `${prefix}_${randomBytes(12).toString("hex")}`;
      keep(handle, value);
      for (const old of [...held.keys()].slice(0, -MOST_HANDLES)) drop(old);
      return handle;
    },
    has: (handle) => held.has(handle),
    get(handle: string): Value {
      const entry = held.get(handle);
      if (!entry) {
        throw new PlumblineError(
          `${JSON.stringify(handle)} is not a ${prefix} handle of this server, or it has expired.`,
          `Call ${from} for a new one.`,
        );
      }
      keep(handle, entry.value);
      return entry.value;
    },
  };
}
