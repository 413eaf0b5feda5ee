import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Dialect, Kysely } from "kysely";
import { Migrator } from "kysely/migration";
import { messageOf, PlumblineError } from "../../core/error.ts";
import type { Queue } from "../queue/queue.ts";
import { MIGRATIONS } from "./migrations/registry.ts";
import { plainValues } from "./plain-values.ts";
import type { Tables } from "./schema.ts";

export type Database = Kysely<Tables>;

export interface Store {
  readonly db: Database;
  readonly queue: Queue;
  close(): Promise<void>;
}

export interface StorePlace {
  readonly dataDir: string;
  /** PostgreSQL's. Without one, the store is a SQLite file in the data folder. */
  readonly databaseUrl?: string;
}

type OnError = (error: unknown) => void;

async function dialectAt(databaseUrl: string | undefined, path: string, onError: OnError): Promise<Dialect> {
  if (databaseUrl) return (await import("./postgres.ts")).postgresDialect(databaseUrl, onError);
  // Reports quote private code. An existing file is not opened: closing it would drop this process's SQLite locks.
  await writeFile(path, "", { flag: "wx", mode: 0o600 }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
  return (await import("./sqlite.ts")).sqliteDialect(path);
}

async function migrate(db: Database): Promise<void> {
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateToLatest();
  if (error && messageOf(error).startsWith("corrupted migrations")) {
    const advice = "Run that version, or restore the backup from before the upgrade.";
    throw new PlumblineError("The database was upgraded by a newer Plumbline", advice);
  }
  if (error) throw error;
}

/** Opens the store and brings its tables up to date. `onError` hears of faults in the background, which pass. */
export async function openStore(place: StorePlace, onError: OnError): Promise<Store> {
  const { dataDir, databaseUrl } = place;
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new PlumblineError(`Cannot make ${dataDir}: ${messageOf(error)}`, "Give --data-dir a folder to write in.");
  });
  const path = join(dataDir, "plumbline.db");
  let opened: Database | undefined;
  try {
    const db = new Kysely<Tables>({ dialect: await dialectAt(databaseUrl, path, onError), plugins: [plainValues] });
    opened = db;
    await migrate(db);
    const queue = databaseUrl
      ? await (await import("../queue/postgres.ts")).postgresQueue(db, databaseUrl, onError)
      : (await import("../queue/sqlite.ts")).sqliteQueue(db, path);
    return { db, queue, close: () => queue.close().finally(() => db.destroy()) };
  } catch (error) {
    await opened?.destroy();
    if (error instanceof PlumblineError) throw error;
    const [where, advice] = databaseUrl
      ? ["PostgreSQL", "Check PLUMBLINE_DATABASE_URL, that the server runs, and that its user may create tables."]
      : [`the database in ${dataDir}`, "Give --data-dir a folder to write in, on a local disk."];
    throw new PlumblineError(`Cannot open ${where}: ${messageOf(error)}`, advice, { cause: error });
  }
}
