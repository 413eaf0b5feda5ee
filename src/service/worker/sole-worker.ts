import { join } from "node:path";
import type { StorePlace } from "../store/store.ts";

/**
 * SQLite has one worker, which may therefore take every running job at its start for a crashed one. Null if another
 * process is that worker. PostgreSQL takes any number.
 */
export async function becomeWorker({ dataDir, databaseUrl }: StorePlace): Promise<{ release(): void } | null> {
  if (databaseUrl) return { release(): void {} };
  return (await import("../store/sqlite.ts")).lockFile(join(dataDir, "worker.lock"));
}
