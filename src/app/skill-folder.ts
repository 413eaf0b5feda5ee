import { existsSync } from "node:fs";
import { lstat, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Skill } from "../calibrate/skill.ts";
import { skillFaults } from "../calibrate/skill-spec.ts";
import { digest } from "../core/digest.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import { jsonIn } from "../core/json.ts";

/** Holds a digest of each file as it was written, which tells Plumbline's files from a user's. */
export const MANIFEST = ".plumbline.json";
const OWN_PATH = /^(SKILL\.md|\.gitattributes|(references|scripts)\/[a-z0-9-]+\.(md|sh))$/;
const LARGEST_FILE = 16 * 2 ** 20;

/** What it takes to bring one folder up to date. Paths are from the folder. */
export interface FolderPlan {
  readonly folder: string;
  readonly write: ReadonlyMap<string, string>;
  readonly remove: readonly string[];
  /** In the way, and not as Plumbline wrote them. */
  readonly conflicts: readonly string[];
}

/** Undefined where there is nothing, and null for what is no plain file in a plain folder. */
async function textAt(folder: string, path: string): Promise<string | null | undefined> {
  const [parent, file] = await Promise.all(
    [dirname(path), path].map((each) => lstat(join(folder, each)).catch(() => null)),
  );
  if (path.includes("/") && parent && !parent.isDirectory()) return null;
  if (!file) return undefined;
  if (!file.isFile() || file.size > LARGEST_FILE) return null;
  return new TextDecoder().decode(await readFile(join(folder, path))).replaceAll("\r\n", "\n");
}

function digestsIn(manifest: string | null | undefined): Readonly<Record<string, string>> {
  // With no sound manifest, no file is known to be Plumbline's.
  return z.record(z.string().regex(OWN_PATH), z.string()).safeParse(jsonIn(manifest ?? "{}")).data ?? {};
}

export async function planFolder(folder: string, { files }: Skill): Promise<FolderPlan> {
  const manifest = await textAt(folder, MANIFEST);
  const written = digestsIn(manifest);
  const write = new Map<string, string>();
  const remove: string[] = [];
  const conflicts = manifest === null ? [MANIFEST] : [];
  for (const path of new Set([...files.keys(), ...Object.keys(written)])) {
    const [found, wanted] = [await textAt(folder, path), files.get(path)];
    if (found === wanted) continue;
    const ours = found === undefined || (found !== null && digest(found) === written[path]);
    if (wanted === undefined) remove.push(...(ours ? [path] : []));
    else if (ours) write.set(path, wanted);
    else conflicts.push(path);
  }
  const digests = Object.fromEntries([...files].map(([path, text]) => [path, digest(text)]));
  // Compared as data, since a formatter may have laid it out anew.
  if (digest(digests) !== digest(written)) write.set(MANIFEST, `${JSON.stringify(digests, null, 2)}\n`);
  return { folder, write, remove, conflicts };
}

export async function applyFolder({ folder, write, remove }: FolderPlan): Promise<void> {
  try {
    for (const path of remove) await rm(join(folder, path), { force: true });
    for (const [path, text] of write) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text, { mode: path.endsWith(".sh") ? 0o777 : 0o666 });
    }
  } catch (error) {
    throw new PlumblineError(`Cannot write ${folder}: ${messageOf(error)}`, "Make it a folder that you may write in.");
  }
}

/** Holds any skill's folder to the specification. */
export async function folderFaults(folder: string): Promise<string[]> {
  const text = await textAt(folder, "SKILL.md");
  if (typeof text === "string") return skillFaults(text, basename(folder), (path) => existsSync(join(folder, path)));
  throw new PlumblineError(`${folder} has no SKILL.md file`, "Give a skill's folder, or run plumbline skill build.");
}
