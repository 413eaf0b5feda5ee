import { sql } from "kysely";
import { type JobAttempt, PgBoss } from "pg-boss";
import { type Pull, pullName, pullOf } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import { CRASHED, FAILED_KEPT_MS, type Job, type JobState, type Queue, type Setback, tally } from "./queue.ts";

const PULLS = "plumbline-pulls";
/** Never fetched: a job stays here until it is retried or forgotten. */
const FAILED = "plumbline-failed";
/** A worker that has been silent for this long is taken for dead. */
const LEASE_SECONDS = 20;
const SUPERVISE_SECONDS = 5;

type Data = Pull & Setback & Pick<Job, "head">;

interface Row {
  readonly id: string;
  readonly state: JobState;
  readonly data: Data;
  readonly startAfter: Date;
  readonly retryCount: number;
}

/** The live jobs, in the port's terms. pg-boss has no call that lists or counts them by state. */
const LIVE = sql`(
  select id, data, singleton_key, start_after as "startAfter", retry_count as "retryCount",
    case when name = ${FAILED} then 'failed' when state = 'active' then 'running' else 'waiting' end as state
  from pgboss.job where name in (${PULLS}, ${FAILED}) and state <= 'active') as job`;

/** pg-boss retries only the jobs whose lease ran out. Other failures are counted in the data. */
function jobOf({ id, state, data, startAfter, retryCount }: Row): Job {
  const setback = { failures: data.failures + retryCount, error: retryCount > 0 ? CRASHED : data.error };
  return { ...data, ...setback, id, state, runAt: startAfter.getTime() };
}

async function startBoss(url: string, onError: (error: unknown) => void): Promise<PgBoss> {
  const boss = new PgBoss({
    connectionString: url,
    max: 5,
    connectionTimeoutMillis: 4000,
    schedule: false,
    superviseIntervalSeconds: SUPERVISE_SECONDS,
    monitorIntervalSeconds: SUPERVISE_SECONDS,
  });
  await boss.on("error", onError).start();
  await boss.createQueue(FAILED, { policy: "short", retentionSeconds: FAILED_KEPT_MS / 1000 });
  // `stately` allows one waiting and one running job for each key.
  await boss.createQueue(PULLS, {
    policy: "stately",
    heartbeatSeconds: LEASE_SECONDS,
    expireInSeconds: 12 * 3600,
    retryLimit: 100,
    deadLetter: FAILED,
    deleteAfterSeconds: 3600,
  });
  return boss;
}

export async function postgresQueue(db: Database, url: string, onError: (error: unknown) => void): Promise<Queue> {
  const boss = await startBoss(url, onError);
  // With the attempt named, a worker that lost its lease cannot end the job under its new holder.
  const attempts = new WeakMap<Job, JobAttempt>();
  const attemptOf = (job: Job): JobAttempt => attempts.get(job) ?? { id: job.id, retryCount: 0 };
  const dataOf = (pull: Pull, setback: Setback): Data => ({ ...pullOf(pull), head: null, ...setback });
  const complete = async (job: Job): Promise<void> => void (await boss.complete(PULLS, attemptOf(job)));
  const forgetFailure = async (pull: Pull): Promise<void> => {
    for (const { id } of await boss.findJobs(FAILED, { key: pullName(pull) })) await boss.deleteJob(FAILED, id);
  };
  const add: Queue["add"] = async (requests) => {
    await Promise.all(
      requests.map(({ runAt, head, ...pull }) => {
        const data = { ...dataOf(pull, { failures: 0, error: null }), head };
        return boss.upsert(PULLS, data, { singletonKey: pullName(pull), startAfter: new Date(runAt) });
      }),
    );
  };
  return {
    add,
    async take() {
      const [taken] = await boss.fetch<Data>(PULLS, { includeMetadata: true });
      if (!taken) return null;
      const job = jobOf({ ...taken, state: "running" });
      attempts.set(job, { id: taken.id, retryCount: taken.retryCount });
      return job;
    },
    touch: async (job) => (await boss.touch(PULLS, attemptOf(job))).affected > 0,
    async waitingAt(pull) {
      const [waiting] = await boss.findJobs(PULLS, { key: pullName(pull), queued: true });
      return waiting?.startAfter.getTime() ?? null;
    },
    finish: (job) => forgetFailure(job).then(() => complete(job)),
    // The next job is stored before this one ends, so a crash in between costs a run and loses none.
    async postpone(job, runAt, setback) {
      await boss.send(PULLS, dataOf(job, setback), { singletonKey: pullName(job), startAfter: new Date(runAt) });
      await complete(job);
    },
    async giveUp(job, setback) {
      await boss.upsert(FAILED, dataOf(job, setback), { singletonKey: pullName(job), startAfter: new Date() });
      await complete(job);
    },
    async retry(id) {
      const { rows } = await sql<Row>`select * from ${LIVE} where state = 'failed' and id::text = ${id}`.execute(db);
      if (!rows[0]) return false;
      await add([{ ...rows[0].data, runAt: Date.now() }]);
      await boss.deleteJob(FAILED, id);
      return true;
    },
    recover: async () => {},
    async list(state, limit) {
      const query = sql<Row>`select * from ${LIVE} where state = ${state} order by "startAfter" limit ${limit}`;
      return (await query.execute(db)).rows.map(jobOf);
    },
    async counts() {
      const query = sql<{ state: JobState; count: number }>`select state, count(*) from ${LIVE} group by state`;
      return tally((await query.execute(db)).rows);
    },
    close: () => boss.stop({ graceful: false }),
  };
}
