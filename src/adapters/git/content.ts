import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileChange } from "../../core/change.ts";
import { MAX_FILE_BYTES, megabytes } from "./limits.ts";
import { type ReadObject, requireObject } from "./objects.ts";

/** One version of a file. */
export type Content = Pick<FileChange, "kind" | "note" | "text">;

/** Git looks this far for a NUL byte. */
const SNIFFED_BYTES = 8000;
const TAB = 9;
const decoder = new TextDecoder();

export function withoutText(kind: Content["kind"], note: string | null = null): Content {
  return { kind, note, text: "" };
}

export function oversized(size: number): Content {
  return withoutText("oversized", `${megabytes(size)}; the limit is ${megabytes(MAX_FILE_BYTES)}`);
}

/** Git calls any file with a NUL binary, but a program with a stray one in a string or comment still runs. */
function isBinary(bytes: Uint8Array): boolean {
  const head = bytes.subarray(0, SNIFFED_BYTES);
  return head.includes(0) && (!isUtf8(bytes) || head.filter((byte) => byte < TAB).length * 20 > head.length);
}

/** The content alone decides what is binary, because a change can set attributes. */
export function contentOf(bytes: Uint8Array): Content {
  if (bytes.length > MAX_FILE_BYTES) return oversized(bytes.length);
  if (isBinary(bytes)) return withoutText("binary");
  const text = decoder.decode(bytes).replaceAll("\r\n", "\n");
  return { kind: "text", note: isUtf8(bytes) ? null : "not valid UTF-8", text };
}

export async function blobContent(read: ReadObject, id: string): Promise<Content> {
  const { bytes, size } = await requireObject(read, id, MAX_FILE_BYTES);
  return bytes ? contentOf(bytes) : oversized(size);
}

export function isRegular(mode: string): boolean {
  return mode.startsWith("100");
}

/** The kind that a git mode implies, if it is not a file's. */
export function kindOfMode(mode: string | undefined): "symlink" | "submodule" | null {
  return mode === "120000" ? "symlink" : mode === "160000" ? "submodule" : null;
}

/** Reads below `root`, a real path, and follows no link. Synchronous calls are several times faster on small files. */
export function diskContent(root: string, path: string): Content {
  const file = join(root, path);
  try {
    if (realpathSync.native(dirname(file)) !== dirname(file)) return withoutText("symlink");
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return withoutText("symlink");
    // Git lists a folder only when it is a repository of its own.
    if (stats.isDirectory()) return withoutText("repository");
    if (!stats.isFile()) return withoutText("unreadable", "not a regular file");
    return stats.size > MAX_FILE_BYTES ? oversized(stats.size) : contentOf(readFileSync(file));
  } catch (error) {
    return withoutText("unreadable", (error as NodeJS.ErrnoException).code ?? null);
  }
}
