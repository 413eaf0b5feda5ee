import type { Edit, FileChange } from "../../core/change.ts";
import { linesOf } from "../../core/lines.ts";
import { chunks } from "../../core/lists.ts";
import {
  blobContent,
  type Content,
  contentOf,
  diskContent,
  isRegular,
  kindOfMode,
  oversized,
  withoutText,
} from "./content.ts";
import { addedFile, applyEdits, editsBetween, editsOf, modeNote, replaceAll, submoduleNote } from "./edits.ts";
import { ChangeTooLarge, MAX_CHANGE_BYTES, MAX_FILE_BYTES } from "./limits.ts";
import { sizesOf } from "./objects.ts";
import { type DiffEntry, runDiff } from "./raw-diff.ts";
import type { Repository } from "./repository.ts";

/** Files in flight at once: enough to keep git busy, and few enough to stop soon after a limit is passed. */
const BATCH = 64;
const STATUSES: Readonly<Record<string, FileChange["status"]>> = { A: "added", D: "removed", R: "renamed" };
const NO_FILE = withoutText("text");

interface Loaded {
  readonly entry: DiffEntry;
  /** The new version or, for a removed file, the old one. */
  readonly content: Content;
}

/** Maps in batches, and refuses once the results hold more text than a change may. */
export async function loadWithinLimit<T, R extends { readonly content: Content }>(
  items: readonly T[],
  load: (item: T) => R | Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  let size = 0;
  for (const some of chunks(items, BATCH)) {
    const batch = some.map(async (item) => {
      const result = await load(item);
      size += result.content.text.length;
      if (size > MAX_CHANGE_BYTES) throw new ChangeTooLarge();
      return result;
    });
    results.push(...(await Promise.all(batch)));
    // Reads from disk are synchronous, and Ctrl-C must get its turn.
    if (results.length < items.length) await new Promise(setImmediate);
  }
  return results;
}

/** Gives the entries of `comparison` their text and edits. */
export async function changedFiles(
  repository: Repository,
  comparison: readonly string[],
  entries: readonly DiffEntry[],
): Promise<FileChange[]> {
  const { git, readObject, root } = repository;
  // The index is never refreshed, so git also lists files that were only touched.
  const changed = entries.filter((entry) => entry.patch || entry.status !== "M");
  const suspects = changed.filter((entry) => entry.patch?.opaque || entry.path !== entry.oldPath);
  const sizes = await sizesOf(
    git,
    suspects.flatMap(({ oldId, newId }) => [oldId ?? [], newId ?? []].flat()),
  );
  const blob = async (id: string | null, mode: string): Promise<Content> => {
    if (!id || !isRegular(mode)) return NO_FILE;
    const size = sizes.get(id) ?? 0;
    return size > MAX_FILE_BYTES ? oversized(size) : blobContent(readObject, id);
  };
  const load = async (entry: DiffEntry): Promise<Content> => {
    const [id, mode] = entry.status === "D" ? [entry.oldId, entry.oldMode] : [entry.newId, entry.newMode];
    const kind = kindOfMode(mode);
    if (kind === "submodule") return withoutText(kind, submoduleNote(editsOf(entry.patch?.hunks() ?? [])));
    if (kind) return withoutText(kind);
    return id || root === null ? blob(id, mode) : diskContent(root, entry.path);
  };
  const loaded = await loadWithinLimit(changed, async (entry) => ({ entry, content: await load(entry) }));
  const old = (entry: DiffEntry): Promise<Content> => blob(entry.oldId, entry.oldMode);

  const hidden: DiffEntry[] = [];
  for (const { entry, content } of loaded) {
    if (!entry.patch?.opaque || content.kind !== "text" || isWhole(entry)) continue;
    // With a filter such as encryption, the stored file is binary although the one on disk is text.
    if (!entry.newId || (await old(entry)).kind === "text") hidden.push(entry);
  }
  const revealed = await diffAsText(repository, comparison, hidden);
  return Promise.all(
    loaded.map(({ entry, content }) => fileOf({ entry: revealed.get(entry.path) ?? entry, content }, old)),
  );
}

/** Whether the edits follow from one stored version alone. */
function isWhole({ status, newId }: DiffEntry): boolean {
  return status === "D" || (newId !== null && (status === "A" || status === "T"));
}

/** Compares again the text files that an attribute made git call binary. */
async function diffAsText(
  { git }: Repository,
  comparison: readonly string[],
  entries: readonly DiffEntry[],
): Promise<ReadonlyMap<string, DiffEntry>> {
  const revealed = new Map<string, DiffEntry>();
  for (const batch of chunks(entries, BATCH)) {
    const paths = batch.flatMap((entry) => [entry.oldPath, entry.path]);
    for (const entry of await runDiff(git, [...comparison.toSpliced(1, 0, "--text"), "--", ...paths])) {
      if (batch.some(({ path, oldPath }) => path === entry.path && oldPath === entry.oldPath)) {
        revealed.set(entry.path, entry);
      }
    }
  }
  return revealed;
}

async function fileOf({ entry, content }: Loaded, old: (entry: DiffEntry) => Promise<Content>): Promise<FileChange> {
  const status = entry.status === "U" && !entry.oldId ? "added" : (STATUSES[entry.status] ?? "modified");
  const file = ({ kind, note, text }: Content, edits: readonly Edit[]): FileChange => ({
    ...addedFile(entry.path, NO_FILE),
    ...{ status, kind, text, edits },
    oldPath: status === "renamed" ? entry.oldPath : null,
    note: note ?? modeNote(entry.oldMode, entry.newMode),
  });
  if (content.kind !== "text") return file(content, []);
  if (status === "removed") return file({ ...content, text: "" }, replaceAll(content.text, ""));
  if (isWhole(entry)) return file(content, replaceAll("", content.text));
  if (!entry.patch || entry.patch.opaque) return file(content, editsBetween((await old(entry)).text, content.text));
  const edits = editsOf(entry.patch.hunks());
  if (entry.newId || holdsAddedLines(content.text, edits)) return file(content, edits);
  // A clean filter stands between the disk and git. What would be committed is what gets reviewed.
  const before = await old(entry);
  const stored = before.kind === "text" ? contentOf(Buffer.from(applyEdits(before.text, edits))) : before;
  return file(stored, stored.kind === "text" ? edits : []);
}

function holdsAddedLines(text: string, edits: readonly Edit[]): boolean {
  const lines = linesOf(text);
  return edits.every(({ added, newStart }) => added.every((line, index) => lines[newStart - 1 + index] === line));
}
