import { setTimeout as sleep } from "node:timers/promises";
import type { JobRequest } from "../queue/queue.ts";
import { pullName } from "../store/schema.ts";
import type { Store } from "../store/store.ts";

export interface Inbox {
  /** Resolves once the job is on disk, or to false for a delivery that was taken before. */
  accept(request: JobRequest, delivery: string): Promise<boolean>;
  /** Resolves when nothing is left to write. */
  settled(): Promise<void>;
}

interface Arrival {
  readonly request: JobRequest;
  readonly delivery: string;
  resolve(isNew: boolean): void;
  reject(error: unknown): void;
}

const BATCH = 500;
/** A wait before each commit gathers deliveries, and leaves SQLite's write lock to the worker. */
const GATHER_MS = 10;
const MAX_BACKLOG = 5000;

async function write({ db, queue }: Store, batch: readonly Arrival[]): Promise<void> {
  const ids = batch.map(({ delivery }) => delivery);
  const known = await db.selectFrom("deliveries").select("id").where("id", "in", ids).execute();
  const seen = new Set(known.map(({ id }) => id));
  const fresh = new Set(batch.filter(({ delivery }) => !seen.has(delivery) && seen.add(delivery)));
  if (fresh.size > 0) {
    await queue.add([...new Map([...fresh].map(({ request }) => [pullName(request), request])).values()]);
    // After the jobs: a crash in between lets a repeat in, which is harmless, and shuts no job out.
    await db
      .insertInto("deliveries")
      .values([...fresh].map(({ delivery }) => ({ id: delivery, created_at: Date.now() })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  for (const arrival of batch) arrival.resolve(fresh.has(arrival));
}

/** Deliveries that arrive while one commit is written share the next, so a slow disk does not limit their rate. */
export function openInbox(store: Store): Inbox {
  const backlog: Arrival[] = [];
  let writing: Promise<void> | null = null;
  const writeAll = async (): Promise<void> => {
    do {
      await sleep(GATHER_MS);
      const batch = backlog.splice(0, BATCH);
      await write(store, batch).catch((error: unknown) => {
        for (const { reject } of batch) reject(error);
      });
    } while (backlog.length > 0);
    writing = null;
  };
  return {
    accept: (request, delivery) =>
      new Promise((resolve, reject) => {
        if (backlog.length >= MAX_BACKLOG) throw new Error(`${MAX_BACKLOG} deliveries are waiting for the database`);
        backlog.push({ request, delivery, resolve, reject });
        writing ??= writeAll();
      }),
    settled: async () => void (await writing),
  };
}
