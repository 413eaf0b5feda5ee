import * as fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { STORES, useStore } from "../support/stores.ts";

const request = (number, extra = {}) => ({
  forge: "gitea",
  repository: "acme/app",
  number,
  head: null,
  runAt: Date.now() - 1000,
  ...extra,
});
const HOUR_MS = 3_600_000;

describe.each(STORES)("%s", (kind) => {
  const stores = useStore(kind);

  test("the newest request wins, and waits until it is due", async () => {
    const { queue } = await stores.open();
    const runAt = Date.now() + HOUR_MS;
    await queue.add([request(1, { head: "a" })]);
    await queue.add([request(1, { head: "b", runAt })]);
    expect(await queue.take()).toBeNull();
    expect(await queue.waitingAt(request(1))).toBe(runAt);
    await queue.add([request(1, { head: "c" })]);
    expect(await queue.take()).toMatchObject({ number: 1, head: "c", failures: 0, state: "running" });
    expect(await queue.counts()).toEqual({ waiting: 0, running: 1, failed: 0 });
  });

  test("a postponed job keeps its failures, and gives way to a newer request", async () => {
    const { queue } = await stores.open();
    await queue.add([request(1)]);
    await queue.postpone(await queue.take(), Date.now() - 1000, { failures: 2, error: "Down" });
    const again = await queue.take();
    expect(again).toMatchObject({ failures: 2, error: "Down" });
    await queue.add([request(1, { head: "new" })]);
    await queue.postpone(again, Date.now() + HOUR_MS, { failures: 3, error: "Down" });
    expect(await queue.take()).toMatchObject({ head: "new", failures: 0 });
  });

  test("a job that gave up is listed until it is retried or a later one finishes", async () => {
    const { queue } = await stores.open();
    await queue.add([request(1), request(2)]);
    for (const job of [await queue.take(), await queue.take()]) await queue.giveUp(job, { failures: 5, error: "No" });
    const failed = await queue.list("failed", 10);
    expect(failed).toMatchObject(Array(2).fill({ state: "failed", failures: 5, error: "No" }));
    expect(await queue.take()).toBeNull();
    expect(await queue.retry("no such id")).toBe(false);
    expect(await queue.retry(failed[0].id)).toBe(true);
    expect(await queue.retry(failed[0].id)).toBe(false);
    await queue.add([request(failed[1].number)]);
    for (const job of [await queue.take(), await queue.take()]) {
      expect([job.failures, await queue.touch(job)]).toEqual([0, true]);
      await queue.finish(job);
    }
    expect(await queue.counts()).toEqual({ waiting: 0, running: 0, failed: 0 });
  });

  test("in any order of events, no request is lost and no pull request runs twice at once", async () => {
    const place = await stores.place();
    const queues = (await Promise.all([stores.open(place), kind === "postgres" && stores.open(place)])).filter(Boolean);
    const step = fc.tuple(fc.constantFrom("add", "take", "finish", "postpone"), fc.integer({ min: 1, max: 3 }));
    const property = fc.property(fc.array(step, { maxLength: 25, size: "max" }), async (steps) => {
      const [waiting, running] = [new Set(), new Map()];
      const drain = [1, 2].flatMap(() => ["finish", "take"].flatMap((act) => [1, 2, 3].map((each) => [act, each])));
      for (const [act, number] of [...steps, ...drain]) {
        const { queue } = queues[number % queues.length];
        if (act === "add") await queue.add([request(number)]).then(() => waiting.add(number));
        else if (act === "take") {
          const job = await queue.take();
          const free = [...waiting].filter((each) => !running.has(each));
          expect(free.length > 0 ? free : [undefined]).toContain(job?.number);
          if (job && waiting.delete(job.number)) running.set(job.number, job);
        } else if (running.has(number)) {
          if (act === "finish") await queue.finish(running.get(number));
          else await queue.postpone(running.get(number), Date.now() - 1000, { failures: 1, error: "x" });
          if (act === "postpone") waiting.add(number);
          running.delete(number);
        }
      }
      expect(await queues[0].queue.counts()).toEqual({ waiting: 0, running: 0, failed: 0 });
    });
    await fc.assert(property, { numRuns: 12 });
  });

  test("workers that race take each job once", async () => {
    const place = await stores.place();
    const queues = [await stores.open(place), await stores.open(place)].map(({ queue }) => queue);
    await Promise.all(queues.map((queue) => queue.add([request(1), request(2), request(3)])));
    const taken = await Promise.all([...queues, ...queues, ...queues].map((queue) => queue.take()));
    expect(taken.flatMap((job) => job?.number ?? []).sort()).toEqual([1, 2, 3]);
  });

  test("both databases give back the same values", async () => {
    const { db } = await stores.open();
    await db.insertInto("marks").values({ name: "a\0b", at: 1_800_000_000_000 }).execute();
    await db.insertInto("marks").values({ name: "flag", at: true }).execute();
    expect(await db.selectFrom("marks").select(["name", "at"]).orderBy("name").execute()).toEqual([
      { name: "a\uFFFDb", at: 1_800_000_000_000 },
      { name: "flag", at: 1 },
    ]);
    const { total } = await db.selectFrom("marks").select(db.fn.sum("at").as("total")).executeTakeFirst();
    expect(total).toBe(1_800_000_000_001);
  });

  test("refuses a database that a newer version has upgraded", async () => {
    const place = await stores.place();
    const { db } = await stores.open(place);
    await sql`insert into kysely_migration values ('999-future', '2999-01-01T00:00:00Z')`.execute(db);
    await expect(stores.open(place)).rejects.toThrow("upgraded by a newer Plumbline");
  });
});
