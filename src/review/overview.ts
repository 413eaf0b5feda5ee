import { posix } from "node:path";
import type { Masker } from "../checks/secrets/masker.ts";
import type { Change, FileChange } from "../core/change.ts";
import { estimateTokens } from "../core/tokens.ts";
import { fitting } from "./fitting.ts";
import { printPath } from "./listing.ts";

const subjectOf = (message: string): string => message.split("\n", 1)[0] ?? "";

/** The author's words as one JSON string each, so that they cannot pass for a part of the request. */
function quoted(entries: readonly (readonly [string, string | null | undefined])[], maxTokens: number): string[] {
  const given = entries.flatMap(([label, text]) => (text?.trim() ? [{ label, text: text.trim() }] : []));
  let left = maxTokens;
  // Shortest first, so that what a short text leaves of its share goes to the longer ones.
  for (const [index, entry] of given.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = left / (given.length - index);
    const tokens = estimateTokens(entry.text);
    if (tokens > share) entry.text = `${entry.text.slice(0, Math.floor((entry.text.length * share) / tokens))}…`;
    left -= Math.min(tokens, share);
  }
  return given.map(({ label, text }) => `${label}: ${JSON.stringify(text)}`);
}

export interface Purpose {
  /** What the change is said to be for. An answer holds only while this does. */
  readonly stated: string;
  /** Commit messages. They grow with each push, so they are no part of a request's identity. */
  readonly history: string;
}

export async function purposeOf(
  change: Change,
  context: string | null,
  masker: Masker,
  maxTokens: number,
): Promise<Purpose> {
  // Masking comes first, because a secret that is cut in half is no longer recognised.
  const section = async (entries: [string, string | null | undefined][], tokens: number): Promise<string> =>
    quoted(
      await Promise.all(entries.map(async ([label, text]) => [label, await masker.text(text ?? "")] as const)),
      tokens,
    ).join("\n");
  const { intent, commits, earlierCommits } = change;
  return {
    stated: await section(
      [
        ["Title", intent?.title],
        ["Description", intent?.description],
        ["Linked issue", intent?.linkedIssue],
        ["Context", context],
      ],
      maxTokens * 0.8,
    ),
    history: await section(
      [
        ["Commits", (commits.length > 3 ? commits.map(subjectOf) : commits).join("\n")],
        ["Commits before this change", earlierCommits.map(subjectOf).join("\n")],
      ],
      maxTokens * 0.2,
    ),
  };
}

function sizeOf({ status, edits }: FileChange): string {
  const count = (side: "added" | "removed"): number => edits.reduce((sum, edit) => sum + edit[side].length, 0);
  return status === "modified" ? `+${count("added")} -${count("removed")}` : status;
}

/**
 * Describes the changed files that a request leaves out: with outlines if those fit, else by name, else by folder.
 * `outlines` holds those that were worth parsing.
 */
export function fileLister(
  files: readonly FileChange[],
  outlines: ReadonlyMap<string, string>,
  maxTokens: number,
): (shown: ReadonlySet<string>) => string[] {
  const named = (file: FileChange): string => `${printPath(file.path)} (${sizeOf(file)})`;
  const outlined = (file: FileChange): string => [named(file), outlines.get(file.path)].filter(Boolean).join(": ");
  const style = [outlined, named].find((print) => estimateTokens(files.map(print).join("\n")) <= maxTokens);
  if (style) return (shown) => files.filter((file) => !shown.has(file.path)).map(style);

  const counts = new Map<string, number>();
  for (const { path } of files) counts.set(posix.dirname(path), (counts.get(posix.dirname(path)) ?? 0) + 1);
  const folders = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([folder, count]) => `${printPath(folder)}/ (${count} files)`);
  const lines = [...fitting(folders, maxTokens), `${files.length} files in all`];
  return () => lines;
}
