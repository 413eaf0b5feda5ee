import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digest } from "../../core/digest.ts";
import { messageOf, PlumblineError } from "../../core/error.ts";
import type { Host } from "../../core/host.ts";
import { createGit } from "./command.ts";
import { openRepository, type Repository } from "./repository.ts";

const SHA256_LENGTH = 64;

/** Where a repository's mirror is kept in a folder of mirrors. */
export function mirrorPath(folder: string, url: string): string {
  const name = new URL(url).pathname
    .split("/")
    .at(-1)
    ?.replace(/\.git$/, "");
  return join(folder, `${name}-${digest(url, 12)}.git`);
}

/**
 * The bare repository at `path`, made if need be with the kind of ids that `sampleId` is. It has no remote and holds no
 * credential. Its modification time is that of its last use.
 */
export async function openMirror(path: string, sampleId: string, host: Host): Promise<Repository> {
  try {
    if (!existsSync(path)) await createMirror(path, sampleId, host);
    await utimes(path, new Date(), new Date());
  } catch (cause) {
    if (cause instanceof PlumblineError || host.signal.aborted) throw cause;
    const advice = "Name a folder that can be written with --cache-dir.";
    throw new PlumblineError(`Could not keep a copy of the repository in ${path}: ${messageOf(cause)}`, advice, {
      cause,
    });
  }
  // Named outright, so that git neither looks in the folders above nor refuses it under `safe.bareRepository`.
  return openRepository(path, host, { env: { GIT_DIR: path } });
}

/** Made aside and moved into place, so that another run sees all of it or none. */
async function createMirror(path: string, sampleId: string, host: Host): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${path}.new-`);
  try {
    const format = sampleId.length === SHA256_LENGTH ? "sha256" : "sha1";
    await createGit(draft, host).run(["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
    await rename(draft, path).catch((error: unknown) => {
      if (!existsSync(path)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/**
 * Refs tell the next fetch what is here already, and keep it from being collected. Nothing reads them, so it does no
 * harm to lose one to a run that holds its lock.
 */
export async function tendMirror({ git }: Repository, tips: Readonly<Record<string, string>>): Promise<void> {
  for (const [ref, commit] of Object.entries(tips)) await git.run(["update-ref", ref, commit], { allow: [1, 128] });
  await git.run(["gc", "--auto", "--quiet"], { config: { "gc.autoDetach": "false" }, allow: [1, 128, 255] });
}
