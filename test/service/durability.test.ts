import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { CRASHED } from "../../src/service/queue/queue.ts";
import { useForge } from "../support/forges.ts";
import { modelEndpoint } from "../support/model-endpoint.ts";
import { eventually, startService } from "../support/service.ts";
import { commented, pushed } from "../support/service-process.ts";
import { STORES, useStore } from "../support/stores.ts";
import { BASE, BLOCKED, BUGGY, CLEAN, findsBug, heldModel, saidOn, statusOf } from "./shop.ts";

const server = useForge("gitlab");

describe.each(STORES)("on %s", (kind) => {
  const stores = useStore(kind);

  test("an acknowledged job outlives its intake, and a run outlives its worker", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    const model = await heldModel();
    const place = { ...(await stores.place()), env: { ...pr.env, ...model.env } };
    const intake = await startService({ ...place, args: ["--role", "intake"] });
    expect((await intake.deliver(pushed(pr.ref))).status).toBe(202);
    await intake.stop("SIGKILL");

    const first = await startService({ ...place, args: ["--role", "worker"] });
    await eventually(() => expect(model.requests).toHaveLength(1));
    expect((await statusOf(pr)).state).toBe("pending");
    await first.stop("SIGKILL");
    model.release();
    if (kind === "postgres") {
      // Stands for the 20 seconds that the lease takes to run out.
      const { db } = await stores.open(place);
      await db
        .updateTable("pgboss.job")
        .set({ heartbeat_on: new Date(0) })
        .execute();
    }
    await (await startService(place)).idle();
    expect((await statusOf(pr)).state).toBe("success");
    expect(await saidOn(pr)).toHaveLength(2);
  });

  test("a push that another process takes cancels the run, and only the newest head is posted", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    const model = await modelEndpoint((request) =>
      request.prompt.includes("items.length") ? new Promise(() => {}) : findsBug(request),
    );
    const place = { ...(await stores.place()), env: { ...pr.env, ...model.env } };
    const [intake, worker] = await Promise.all(
      ["intake", "worker"].map((role) => startService({ ...place, args: ["--role", role] })),
    );
    const old = await pr.head();
    await intake.deliver(pushed(pr.ref, old));
    await eventually(() => expect(model.requests).toHaveLength(1));
    await intake.handle(pushed(pr.ref, await pr.push(CLEAN)));
    expect(await statusOf(pr, old)).toMatchObject({ description: "Superseded before the review ended" });
    expect((await statusOf(pr)).state).toBe("success");
    expect(await pr.forge.threads(pr.ref)).toEqual([]);
    expect(worker.logged("Review posted")).toMatchObject([{ head: await pr.head() }]);
  });

  if (kind !== "postgres") return;
  test("while the database is away nothing is acknowledged, and the run under way still ends", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    const model = await heldModel();
    const place = await stores.place();
    const service = await startService({ ...place, env: { ...pr.env, ...model.env } });
    await service.deliver(pushed(pr.ref));
    await eventually(() => expect(model.requests).toHaveLength(1));
    const name = new URL(place.databaseUrl).pathname.slice(1);
    await stores.query(`alter database ${name} allow_connections false`);
    await stores.query(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${name}'`);
    model.release();
    expect((await service.deliver(pushed(pr.ref))).status).toBe(503);
    expect((await service.health()).status).toBe("database down");
    await stores.query(`alter database ${name} allow_connections true`);
    await service.idle();
    expect((await statusOf(pr)).state).toBe("success");
    expect(await saidOn(pr)).toHaveLength(2);
  });
});

test("a comment that the forge stores after its worker has died is not posted again", async () => {
  const pr = await server.pullRequest({ base: BASE, head: BLOCKED });
  const place = { env: pr.env, args: ["--retry-delay", "1h"] };
  const [sent, stored] = [Promise.withResolvers(), Promise.withResolvers()];
  pr.inject({ path: /\/notes$/, before: () => Promise.all([sent.resolve(), stored.promise]) });
  const first = await startService(place);
  await first.deliver(pushed(pr.ref));
  await sent.promise;
  await first.stop("SIGKILL");
  const second = await startService({ ...place, dataDir: first.dataDir });
  await eventually(() => expect(second.logged("Run ended")).toHaveLength(1));
  stored.resolve();
  await second.stop();
  await (await startService({ env: pr.env, dataDir: first.dataDir })).handle(commented(pr.ref, "@plumbline review"));
  expect((await statusOf(pr)).state).toBe("failure");
  expect(await saidOn(pr)).toHaveLength(2);
});

describe("a job that keeps crashing its worker", () => {
  const stores = useStore("sqlite");

  test("runs alone, and is given up at the fifth time", async () => {
    const hopeless = await server.pullRequest({ base: BASE, head: BUGGY });
    const [suspect, bystander] = [await hopeless.another({ head: BUGGY }), await hopeless.another({ head: CLEAN })];
    const place = await stores.place();
    const { db, queue } = await stores.open(place);
    for (const [{ ref }, crashes] of [
      [hopeless, 5],
      [suspect, 2],
      [bystander, 1],
    ]) {
      await queue.add([{ ...ref, head: null, runAt: 0 }]);
      await queue.postpone(await queue.take(), Date.now() + 60_000, { failures: crashes, error: CRASHED });
    }
    await db.updateTable("jobs").set({ run_at: sql`number` }).execute();
    const model = await heldModel();
    const service = await startService({ ...place, env: { ...hopeless.env, ...model.env } });
    await eventually(() => expect(model.requests).toHaveLength(1));
    expect(await queue.counts()).toEqual({ failed: 1, running: 1, waiting: 1 });
    expect(await saidOn(hopeless)).toEqual([expect.stringContaining("short of memory")]);
    model.release();
    await service.idle();
    for (const pr of [suspect, bystander]) expect((await statusOf(pr)).state).toBe("success");
  });
});

describe("SIGTERM", () => {
  const running = async (args) => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    const model = await heldModel();
    const env = { ...pr.env, ...model.env };
    const service = await startService({ env, args });
    await service.deliver(pushed(pr.ref));
    await eventually(() => expect(model.requests).toHaveLength(1));
    return { pr, model, env, service, exited: service.stop() };
  };

  test("lets a run end", async () => {
    const { pr, model, service, exited } = await running([]);
    await eventually(() => expect(service.health()).rejects.toThrow());
    model.release();
    expect(await exited).toBe(0);
    expect((await statusOf(pr)).state).toBe("success");
  });

  test("hands back a run that outlasts the drain", async () => {
    const { pr, model, env, service, exited } = await running(["--drain", "100ms"]);
    expect(await exited).toBe(0);
    expect(service.logged("Run ended")).toMatchObject([{ result: "interrupted" }]);
    model.release();
    await (await startService({ env, dataDir: service.dataDir })).idle();
    expect((await statusOf(pr)).state).toBe("success");
  });
});
