import { mkdir, truncate, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Review } from "../core/review.ts";
import type { Terminal } from "./terminal.ts";

/** Writes a result to the file that a flag names, or else to stdout. A file that cannot be written loses nothing. */
export async function deliver(text: string, path: string | undefined, terminal: Terminal): Promise<void> {
  if (path === undefined || path === "-") return terminal.print(text);
  const target = resolve(terminal.host.cwd, path);
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, text);
  } catch (error) {
    // A report that a full disk cut short could pass for a whole one with fewer findings.
    if ((error as NodeJS.ErrnoException).syscall === "write") await truncate(target).catch(() => {});
    terminal.print(text);
    throw new PlumblineError(`Cannot write ${path}: ${messageOf(error)}`, "The result is on standard output instead.");
  }
}

export function exitCodeOf(review: Review, allowPartial: boolean): number {
  if (review.violations.length > 0) return 1;
  return review.status === "partial" && !allowPartial ? 3 : 0;
}
