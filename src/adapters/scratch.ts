import { lstat, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../core/host.ts";
import { runProcess } from "./process.ts";

const PREFIX = "plumbline-fix-";
/** No run lasts this long, so an older folder is that of a run that was killed. */
const ABANDONED_MS = 24 * 3_600_000;

async function remove(dir: string, env: Environment): Promise<void> {
  const attempt = (): Promise<void> => rm(dir, { recursive: true, force: true, maxRetries: 2 });
  await attempt()
    .catch(async () => {
      // Go makes its module cache read-only.
      await runProcess("chmod", ["-R", "u+rwX", dir], { cwd: "/", env, signal: new AbortController().signal });
      await attempt();
    })
    // What stays is removed by a later run, and must not cost this one its result.
    .catch(() => {});
}

/** Calls `use` with a private folder, by its real path, and removes it afterwards. */
export async function withScratch<Result>(env: Environment, use: (dir: string) => Promise<Result>): Promise<Result> {
  const parent = await realpath(env.TMPDIR || tmpdir());
  for (const name of (await readdir(parent)).filter((each) => each.startsWith(PREFIX))) {
    const stats = await lstat(join(parent, name)).catch(() => null);
    const isOurs = stats?.isDirectory() && stats.uid === process.getuid?.();
    if (isOurs && Date.now() - Number(stats?.mtimeMs) > ABANDONED_MS) await remove(join(parent, name), env);
  }
  const dir = await mkdtemp(join(parent, PREFIX));
  try {
    return await use(dir);
  } finally {
    await remove(dir, env);
  }
}
