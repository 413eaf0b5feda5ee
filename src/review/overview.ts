import { posix } from "node:path";
import type { Masker } from "../checks/secrets/masker.ts";
import { outlineOf } from "../context/outline.ts";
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
      maxTokens * 0.15,
    ),
  };
}

const MOST_OUTLINES = 20;

function byFolder(files: readonly FileChange[], describe: (some: readonly FileChange[]) => string): string[] {
  const folders = Map.groupBy(files, ({ path }) => posix.dirname(path));
  return [...folders].map(([folder, some]) => `${printPath(folder)}/: ${describe(some)}`);
}

function namesOf(files: readonly FileChange[]): string {
  return files
    .map(({ path, status }) => printPath(posix.basename(path)) + (status === "modified" ? "" : ` (${status})`))
    .join(", ");
}

/** Lists the changed files that a request leaves out: by name if that fits, else by folder. Outlines stand in for `unread`. */
export async function fileLister(
  files: readonly FileChange[],
  unread: readonly FileChange[],
  maxTokens: number,
): Promise<(shown: ReadonlySet<string>) => string[]> {
  const outlined = unread
    .slice(0, MOST_OUTLINES)
    .map(async (file) => [printPath(file.path), await outlineOf(file)].filter(Boolean).join(": "));
  const outlines = fitting(await Promise.all(outlined), maxTokens / 2);
  const left = maxTokens - estimateTokens(outlines.join("\n"));
  if (estimateTokens(byFolder(files, namesOf).join("\n")) <= left) {
    return (shown) => [
      ...byFolder(
        files.filter((file) => !shown.has(file.path)),
        namesOf,
      ),
      ...outlines,
    ];
  }
  const lines = [
    ...fitting(
      byFolder(files, (some) => `${some.length} files`),
      left,
    ),
    `${files.length} files in all`,
    ...outlines,
  ];
  return () => lines;
}
