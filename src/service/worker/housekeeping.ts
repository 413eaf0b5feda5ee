import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS, type WorkSettings } from "../settings.ts";
import type { Database } from "../store/store.ts";
import { dayOf } from "../store/token-use.ts";

const MIRROR_KEPT_MS = 30 * DAY_MS;
/** A mirror that was opened this recently may be in use, also by another process. */
const IN_USE_MS = 3_600_000;
const DELIVERY_KEPT_MS = 3 * DAY_MS;
/** Short deletions leave gaps for the intake's writes. */
const DELETED_AT_ONCE = 500;

export function mirrorFolder({ dataDir }: Pick<WorkSettings, "dataDir">): string {
  return join(dataDir, "mirrors");
}

/** Git and other workers remove files meanwhile. */
function unlessGone(error: NodeJS.ErrnoException): null {
  if (error.code === "ENOENT") return null;
  throw error;
}

async function sizeOf(dir: string): Promise<number> {
  let bytes = 0;
  for (const name of (await readdir(dir, { recursive: true }).catch(unlessGone)) ?? []) {
    bytes += (await stat(join(dir, name)).catch(unlessGone))?.size ?? 0;
  }
  return bytes;
}

/** Removes the mirrors that are old, and the least recently used of those past the size limit. */
export async function pruneMirrors(settings: Pick<WorkSettings, "dataDir" | "mirrorMegabytes">): Promise<void> {
  const folder = mirrorFolder(settings);
  const mirrors: { path: string; idleMs: number }[] = [];
  for (const name of (await readdir(folder).catch(unlessGone)) ?? []) {
    const path = join(folder, name);
    const stats = await stat(path).catch(unlessGone);
    if (stats?.isDirectory()) mirrors.push({ path, idleMs: Date.now() - stats.mtimeMs });
  }
  let kept = 0;
  for (const { path, idleMs } of mirrors.sort((a, b) => a.idleMs - b.idleMs)) {
    const size = await sizeOf(path);
    const tooMuch = kept + size > settings.mirrorMegabytes * 2 ** 20 && idleMs > IN_USE_MS;
    if (tooMuch || idleMs > MIRROR_KEPT_MS) await rm(path, { recursive: true, force: true });
    else kept += size;
  }
}

export async function pruneHistory(db: Database, keepDays: number, pause: () => Promise<void>): Promise<void> {
  const before = Date.now() - keepDays * DAY_MS;
  for (const [table, time] of [
    ["reviews", before],
    ["deliveries", Date.now() - DELIVERY_KEPT_MS],
  ] as const) {
    const old = db.selectFrom(table).select("id").where("created_at", "<", time).limit(DELETED_AT_ONCE);
    while ((await db.deleteFrom(table).where("id", "in", old).executeTakeFirstOrThrow()).numDeletedRows > 0)
      await pause();
  }
  for (const table of ["findings", "proposals"] as const)
    await db.deleteFrom(table).where("updated_at", "<", before).execute();
  await db.deleteFrom("token_use").where("day", "<", dayOf(before)).execute();
  await db.deleteFrom("pulls").where("open", "=", 0).where("updated_at", "<", before).execute();
}
