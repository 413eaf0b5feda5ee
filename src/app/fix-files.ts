import { isUtf8 } from "node:buffer";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { contentOf, diskContent, isRegular } from "../adapters/git/content.ts";
import type { Drafts } from "../adapters/git/drafts.ts";
import { folderAt } from "../adapters/git/folder.ts";
import { MAX_FILE_BYTES } from "../adapters/git/limits.ts";
import { requireObject } from "../adapters/git/objects.ts";
import { rewrite, type Stored } from "../adapters/git/rewrite.ts";
import type { FixedFile } from "../adapters/git/write-back.ts";
import type { Masker } from "../checks/secrets/masker.ts";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import type { FileEdit } from "../core/fixer.ts";
import type { Bench } from "../fix/bench.ts";
import { isAgentSettings } from "../fix/guards.ts";

export interface FixFiles extends Pick<Bench, "read" | "edit" | "apply"> {
  between(from: string, to: string): Promise<FixedFile[]>;
  /** A patch for `git apply`. It has no context lines if those would show a secret, or are not UTF-8. */
  patch(from: string, to: string): Promise<{ readonly text: string; readonly bare: boolean }>;
}

const DIFF = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"];

/**
 * Files as fixers see them, and the way back from that to their bytes. The `hidden` paths are never read, and the
 * `excluded` ones only to apply a rule's own suggestion.
 */
export function fixFiles(
  drafts: Drafts,
  masker: Masker,
  scratch: string,
  hidden: ReadonlySet<string>,
  excluded: (path: string) => boolean,
): FixFiles {
  const { git, readObject } = drafts.repository;
  /** By path and blob, the masked text; null if it has no secret, so that a large repository is not held in memory. */
  const masks = new Map<string, string | null>();
  let checkouts = 0;

  async function stored(path: string, name: string): Promise<Stored | null> {
    const object = hidden.has(path) || isSecretFile(path) ? null : await readObject(name, MAX_FILE_BYTES);
    const content = object?.bytes && contentOf(object.bytes);
    if (!object?.bytes || content?.kind !== "text") return null;
    const key = `${object.id}${path}`;
    if (!masks.has(key)) {
      const plain = { list: async () => [], search: async () => [], read: async () => new Map([[path, content.text]]) };
      const masked = (await masker.snapshot(plain).read([path])).get(path) ?? "";
      masks.set(key, masked === content.text ? null : masked);
    }
    return { bytes: object.bytes, text: masks.get(key) ?? content.text };
  }

  async function storedIn(tree: string, paths: readonly string[]): Promise<Map<string, Stored | null>> {
    const found = new Map<string, Stored | null>();
    for (const [path, { mode, id }] of paths.length > 0 ? await drafts.files(tree, paths) : []) {
      found.set(path, isRegular(mode) ? await stored(path, id) : null);
    }
    return found;
  }

  async function between(from: string, to: string): Promise<FixedFile[]> {
    const { stdout } = await git.run([...DIFF, "-z", from, to]);
    const bytesOf = async (id = ""): Promise<Buffer | null> =>
      /^0+$/.test(id) ? null : (await requireObject(readObject, id)).bytes;
    const records = [...stdout.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)\0/g)];
    return Promise.all(
      records.map(async ([, before, after, path = ""]) => ({
        path,
        before: await bytesOf(before),
        after: await bytesOf(after),
      })),
    );
  }

  return {
    between,
    read: async (tree, paths) =>
      new Map([...(await storedIn(tree, paths))].flatMap(([path, file]) => (file ? [[path, file.text]] : []))),

    async edit(fixer, tree, prompt, about) {
      const folder = folderAt(join(scratch, `fixer-${checkouts++}`));
      const files = await drafts.files(tree);
      const shown = async (path: string): Promise<string | null> => {
        const entry = files.get(path);
        if (!entry || !isRegular(entry.mode) || excluded(path)) return null;
        if (isAgentSettings(path) && !about.includes(path)) return null;
        return (await stored(path, entry.id))?.text ?? null;
      };
      await folder.fill(files, shown);
      const reply = await fixer.run({ dir: folder.dir, prompt });
      const edits: FileEdit[] = [];
      let unusable: string | null = null;
      for (const path of reply.ok ? folder.touched() : []) {
        const [before, { kind, note, text }] = [await shown(path), diskContent(folder.dir, path)];
        const after = kind === "text" ? text : null;
        if (before !== null && after === null && note !== "ENOENT") unusable = path;
        if (after !== before) edits.push({ path, before, after });
      }
      await rm(folder.dir, { recursive: true, force: true, maxRetries: 2 });
      if (unusable !== null)
        return { ok: false, message: `It replaced ${unusable} with something that is not text`, edits: [] };
      return { ok: reply.ok, message: await masker.text(reply.message.slice(-20_000)), edits };
    },

    async apply(tree, edits) {
      const now = await storedIn(
        tree,
        edits.map(({ path }) => path),
      );
      const files = new Map<string, Buffer | null>();
      for (const edit of edits) {
        const file = now.get(edit.path);
        // Null is a file that is there but that no fixer is shown, such as a link.
        const result = file === null ? ({ path: edit.path, misfit: "conflict" } as const) : rewrite(file ?? null, edit);
        if (result !== null && !Buffer.isBuffer(result)) return result;
        files.set(edit.path, result);
      }
      return drafts.withFiles(tree, files);
    },

    async patch(from, to) {
      if (from === to) return { text: "", bare: false };
      const files = await storedIn(
        from,
        (await between(from, to)).map(({ path }) => path),
      );
      const bare = [...files.values()].some(
        (file) => file && (!isUtf8(file.bytes) || file.text !== contentOf(file.bytes).text),
      );
      const { stdout } = await git.run([...DIFF, "-p", "--text", bare ? "-U0" : "-U3", from, to], {
        config: { "core.quotePath": "false" },
      });
      // A hunk's header quotes a line too.
      return { text: bare ? stdout.replace(/^(@@ [^@]+ @@)[^\n]*/gm, "$1") : stdout, bare };
    },
  };
}
