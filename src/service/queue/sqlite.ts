import { randomUUID } from "node:crypto";
import { closeSync, fdatasyncSync, openSync } from "node:fs";
import { sql } from "kysely";
import { type JobRow, PULL_COLUMNS, pullOf } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import { CRASHED, FAILED_KEPT_MS, type Job, type JobRequest, type Queue, type Setback, tally } from "./queue.ts";

const KEY = [...PULL_COLUMNS, "state"] as const;

function jobOf({ run_at, ...row }: JobRow): Job {
  return { ...row, runAt: run_at };
}

/** One statement for any number of requests, so that it is prepared once and commits once. */
async function add(db: Database, requests: readonly JobRequest[]): Promise<void> {
  const rows = requests.map((each) => [each.forge, each.repository, each.number, each.head, each.runAt, randomUUID()]);
  await sql`
    insert or replace into jobs (forge, repository, number, head, run_at, id, state, failures)
    select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, 'waiting', 0
    from json_each(${JSON.stringify(rows)})`.execute(db);
}

async function take(db: Database): Promise<Job | null> {
  const next = sql`
    select forge, repository, number, state from jobs job
    where state = 'waiting' and run_at <= ${Date.now()} and not exists (
      select 1 from jobs other
      where (other.forge, other.repository, other.number, other.state) = (job.forge, job.repository, job.number, 'running'))
    order by run_at limit 1`;
  // Looking first keeps an idle worker off the write lock.
  if ((await next.execute(db)).rows.length === 0) return null;
  const { rows } = await sql<JobRow>`
    update jobs set state = 'running' where (forge, repository, number, state) = (${next}) returning *`.execute(db);
  return rows[0] ? jobOf(rows[0]) : null;
}

/** Removes a running job, and does `then` in the same commit. */
function end(db: Database, job: Job, then: (db: Database) => Promise<unknown>): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    const { numDeletedRows } = await transaction
      .deleteFrom("jobs")
      .where((eb) => eb.and({ ...pullOf(job), id: job.id, state: "running" }))
      .executeTakeFirstOrThrow();
    if (numDeletedRows > 0) await then(transaction);
  });
}

function put(db: Database, job: Job, fields: Setback & Pick<JobRow, "state" | "run_at">): Promise<unknown> {
  const row = { ...pullOf(job), id: randomUUID(), head: null, ...fields };
  return db
    .insertInto("jobs")
    .values(row)
    .onConflict((conflict) => conflict.columns(KEY).doNothing())
    .execute();
}

function forgetFailure(db: Database, job: Job): Promise<unknown> {
  return db
    .deleteFrom("jobs")
    .where((eb) => eb.and({ ...pullOf(job), state: "failed" }))
    .execute();
}

export function sqliteQueue(db: Database, path: string): Queue {
  // `synchronous = full` would flush with the write lock held, and an asynchronous flush would queue behind the reviews'
  // parsing in Node's thread pool. SQLite keeps this file while a connection is open, and holds no lock on it to drop.
  const log = openSync(`${path}-wal`, "r+");
  const jobs = db.selectFrom("jobs").selectAll();
  const postpone: Queue["postpone"] = (job, runAt, setback) =>
    end(db, job, (inside) => put(inside, job, { ...setback, state: "waiting", run_at: runAt }));
  return {
    add: (requests) => add(db, requests).then(() => fdatasyncSync(log)),
    take: () => take(db),
    touch: async () => true,
    async waitingAt(pull) {
      const row = await jobs.where((eb) => eb.and({ ...pullOf(pull), state: "waiting" })).executeTakeFirst();
      return row?.run_at ?? null;
    },
    finish: (job) => end(db, job, (inside) => forgetFailure(inside, job)),
    postpone,
    giveUp: (job, setback) =>
      end(db, job, async (inside) => {
        const expired = inside.deleteFrom("jobs").where("run_at", "<", Date.now() - FAILED_KEPT_MS);
        await expired.where("state", "=", "failed").execute();
        await forgetFailure(inside, job);
        await put(inside, job, { ...setback, state: "failed", run_at: Date.now() });
      }),
    retry: (id) =>
      db.transaction().execute(async (inside) => {
        const failed = inside.deleteFrom("jobs").where((eb) => eb.and({ id, state: "failed" }));
        const row = await failed.returningAll().executeTakeFirst();
        if (row) await add(inside, [{ ...row, runAt: Date.now() }]);
        return row !== undefined;
      }),
    async recover() {
      for (const row of await jobs.where("state", "=", "running").execute()) {
        await postpone(jobOf(row), row.run_at, { failures: row.failures + 1, error: CRASHED });
      }
    },
    list: async (state, limit) =>
      (await jobs.where("state", "=", state).orderBy("run_at").limit(limit).execute()).map(jobOf),
    async counts() {
      const count = db.fn.countAll<number>().as("count");
      return tally(await db.selectFrom("jobs").select(["state", count]).groupBy("state").execute());
    },
    close: async () => closeSync(log),
  };
}
