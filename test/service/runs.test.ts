import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pruneHistory, pruneMirrors } from "../../src/service/worker/housekeeping.ts";
import { plumbline } from "../support/cli.ts";
import { useForge } from "../support/forges.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { claim, reviewer } from "../support/replies.ts";
import { scratch } from "../support/repository.ts";
import { eventually, startService } from "../support/service.ts";
import { commented, pushed } from "../support/service-process.ts";
import { useStore } from "../support/stores.ts";
import { BASE, BLOCKED, BUGGY, CLEAN, findsBug, saidOn, statusOf } from "./shop.ts";

const DAY_MS = 86_400_000;
const stores = useStore("sqlite");

describe.each(["github", "gitlab"])("commands on %s", (kind) => {
  const server = useForge(kind);

  test("none is lost among pushes, each is answered once, and only writers are obeyed", async () => {
    const pr = await server.pullRequest({ base: BASE, head: { ...BUGGY, "src/run.ts": "eval(input);\n" } });
    const model = await modelEndpoint(findsBug);
    const service = await startService({ env: { ...pr.env, ...model.env }, args: ["--repos", pr.ref.repository] });
    await service.handle(pushed(pr.ref));
    const threads = await pr.forge.threads(pr.ref);
    const on = (path) => threads.find((thread) => thread.path === path);
    await pr.outsider.reply(on("src/run.ts"), "@plumbline dismiss I like it");
    await pr.outsider.comment("@plumbline review");
    await service.handle(commented(pr.ref, "@plumbline review"));
    expect((await statusOf(pr)).state).toBe("failure");
    expect(service.logged("Review posted")).toHaveLength(1);

    await pr.maintainer.reply(on("src/cart.ts"), "@plumbline explain why is that wrong?");
    await pr.maintainer.reply(on("src/run.ts"), "@plumbline dismiss the input is a constant");
    await pr.maintainer.comment("@plumbline fix --agent-command 'touch x'");
    await Promise.all([commented(pr.ref, "@plumbline explain"), pushed(pr.ref), pushed(pr.ref)].map(service.deliver));
    await service.idle();
    expect((await statusOf(pr)).state).toBe("success");
    const said = await saidOn(pr);
    for (const text of [
      "only from people with write access",
      "one short of its length",
      "Dismissed: ",
      "not turned on",
    ]) {
      expect(
        said.filter((body) => body.includes(text)),
        text,
      ).toHaveLength(1);
    }
    expect(model.requests.at(-1).prompt).toMatch(/items\[items\.length\][\s\S]*why is that wrong/);

    const [writes, requests] = [pr.writes.length, model.requests.length];
    await service.handle(pushed(pr.ref));
    expect([pr.writes.length, model.requests.length]).toEqual([writes, requests]);
  });
});

describe("runs", () => {
  const server = useForge("gitlab");

  test("quick pushes are reviewed once, and filters hold until someone asks", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    const skipped = [
      await pr.another({ head: BLOCKED, draft: true }),
      await pr.another({ head: BLOCKED, labels: ["No-Review"] }),
    ];
    const service = await startService({ env: pr.env, args: ["--debounce", "1h", "--labels", "!no-review"] });
    for (const files of [BLOCKED, CLEAN]) await service.deliver(pushed(pr.ref, await pr.push(files)));
    expect((await service.health()).jobs).toMatchObject({ waiting: 1, running: 0 });
    for (const { ref } of [pr, ...skipped]) await service.deliver(commented(ref, "@someone review"));
    await service.handle(commented({ ...pr.ref, repository: "not/ours" }, "@plumbline review"));
    expect(service.logged("Review posted")).toMatchObject([{ head: await pr.head(), verdict: "pass" }]);
    expect(
      service
        .logged("Not reviewed")
        .map(({ filter }) => filter)
        .sort(),
    ).toEqual(["draft", "labels"]);
    expect(server.requests.filter(({ path }) => path.includes("ours"))).toEqual([]);

    await skipped[0].maintainer.comment("@plumbline review");
    await service.handle(commented(skipped[0].ref, "@plumbline review"));
    expect((await statusOf(skipped[0])).state).toBe("failure");
  });

  test("a pull request takes 50 commands an hour, and strangers use up none of them", async () => {
    const pr = await server.pullRequest({ base: BASE, head: CLEAN });
    const service = await startService({ env: pr.env });
    for (const who of [pr.outsider, ...Array(52).fill(pr.maintainer)]) await who.comment("@plumbline review");
    await service.handle(commented(pr.ref, "@plumbline review"));
    await pr.maintainer.comment("@plumbline review");
    await service.handle(commented(pr.ref, "@plumbline review"));
    expect(service.logged("Command answered")).toHaveLength(50);
    expect(service.logged("Review posted")).toHaveLength(1);
    expect((await saidOn(pr)).filter((body) => body.includes("50 commands an hour"))).toHaveLength(1);
  });

  test("a push that is announced before the forge shows it is looked for again", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BLOCKED });
    const service = await startService({ env: pr.env, args: ["--retry-delay", "1h"] });
    await service.deliver(pushed(pr.ref, "f".repeat(40)));
    await eventually(() => expect(service.logged("Run ended")).toMatchObject([{ result: "postponed" }]));
    await pr.push(CLEAN);
    const { db } = await stores.open({ dataDir: service.dataDir });
    await db.updateTable("jobs").set({ run_at: 0 }).execute();
    await service.idle();
    expect((await statusOf(pr)).state).toBe("success");
  });

  test("a job that gives up says why on the pull request, and can be retried", async () => {
    const pr = await server.pullRequest({ base: { ...BASE, ".review-rules.yaml": "rules: 3\n" }, head: CLEAN });
    const service = await startService({ env: pr.env });
    expect((await service.handle(pushed(pr.ref))).failed).toBe(1);
    expect(await saidOn(pr)).toEqual([expect.stringMatching(/could not finish[\s\S]*review-rules\.yaml/)]);
    expect((await statusOf(pr)).description).toBe("The review could not be finished");

    await pr.pushBase(BASE);
    const { queue } = await stores.open({ dataDir: service.dataDir });
    await queue.retry((await queue.list("failed", 1))[0].id);
    expect((await service.idle()).failed).toBe(0);
    expect((await statusOf(pr)).state).toBe("success");
    expect((await saidOn(pr))[0]).toContain("A later one has finished");
  });

  test("a forge's fault is retried, and a review that an outage left partial is finished", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    let down = true;
    const model = await modelEndpoint((request) =>
      down ? raw(503, "Down", { "retry-after": "0" }) : findsBug(request),
    );
    const service = await startService({ env: { ...pr.env, ...model.env }, args: ["--deadline", "3s"] });
    pr.inject({ when: "read", path: /merge_requests\/\d+/, status: 404 });
    await service.deliver(pushed(pr.ref));
    await eventually(() => expect(service.logged("Review posted")).not.toEqual([]));
    down = false;
    await service.idle();
    expect(service.logged("Run ended")[0].result).toBe("retried");
    const statuses = service.logged("Review posted").map(({ status }) => status);
    expect([statuses[0], statuses.at(-1)]).toEqual(["partial", "complete"]);
    expect(await saidOn(pr)).toHaveLength(2);
  });

  test("a repository's daily budget stops the model, but not its rules, its cache or another repository", async () => {
    const [pr, other] = [
      await server.pullRequest({ base: BASE, head: BUGGY }),
      await server.pullRequest({ base: BASE, head: CLEAN }),
    ];
    const model = await modelEndpoint(findsBug);
    const service = await startService({ env: { ...pr.env, ...model.env }, args: ["--daily-tokens", "50k"] });
    await service.handle(pushed(pr.ref));
    const { db, queue } = await stores.open({ dataDir: service.dataDir });
    const [{ promptTokens, replyTokens }] = service.logged("Review posted");
    expect(await db.selectFrom("token_use").select("tokens").execute()).toEqual([
      { tokens: promptTokens + replyTokens },
    ]);
    await db.updateTable("token_use").set({ tokens: 49_990 }).execute();

    await pr.maintainer.comment("@plumbline review");
    await service.handle(commented(pr.ref, "@plumbline review"));
    await service.handle(pushed(other.ref));
    const asked = model.requests.length;
    await service.deliver(pushed(pr.ref, await pr.push(BLOCKED)));
    await eventually(() => expect(service.logged("Run ended")).toHaveLength(4));
    expect(service.logged("Review posted").slice(1)).toMatchObject([
      { status: "complete", requests: 0 },
      { status: "complete", requests: 1 },
      { status: "partial", verdict: "needs-changes", reason: expect.stringContaining("daily budget") },
    ]);
    expect(model.requests).toHaveLength(asked);
    expect(await queue.waitingAt(pr.ref)).toBe((Math.floor(Date.now() / DAY_MS) + 1) * DAY_MS);
  });

  test("a reply is charged to the budget as it arrives, while its review goes on", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BUGGY });
    // A finding that names something to check is verified, and that answer never comes.
    const wordy = reviewer(() => [claim({ check: ["last"] })], { verify: () => new Promise(() => {}) });
    const model = await modelEndpoint(async (request) => ({
      ...(await wordy(request)),
      padding: "word ".repeat(8000),
    }));
    const service = await startService({ env: { ...pr.env, ...model.env } });
    await service.deliver(pushed(pr.ref));
    const { db } = await stores.open({ dataDir: service.dataDir });
    const used = db.selectFrom("token_use").select("tokens");
    await eventually(async () => expect((await used.executeTakeFirst()).tokens).toBeGreaterThan(10_000));
    expect((await statusOf(pr)).state).toBe("pending");
  });

  test("sweeps need no webhook, leave old pull requests alone, and notice pushes and closings", async () => {
    const pr = await server.pullRequest({ base: BASE, head: BLOCKED });
    const old = await pr.another({ head: BLOCKED });
    server.pullOf(old.ref).time = new Date(Date.now() - 2 * DAY_MS).toISOString();
    const dataDir = scratch();
    const args = ["--data-dir", dataDir, "--repos", pr.ref.repository];
    const sweep = () => plumbline({ dir: dataDir, env: pr.env }, ["sweep", ...args]);
    expect(await sweep()).toMatchObject({ code: 0, stdout: expect.stringContaining("queued: 1. Reviews posted: 1.") });
    expect((await sweep()).stdout).toContain("queued: 0.");
    expect(await saidOn(old)).toEqual([]);
    const none = await plumbline({ dir: dataDir, env: pr.env }, ["sweep", "--data-dir", dataDir, "--repos", "typo/*"]);
    expect(none.stderr).toContain("No repository is served");

    await pr.push(CLEAN);
    const service = await startService({
      env: pr.env,
      dataDir,
      args: [...args, "--role", "worker", "--sweep-every", "1h"],
    });
    await eventually(async () => expect((await statusOf(pr))?.state).toBe("success"));
    await pr.close();
    expect((await sweep()).stdout).toContain("queued: 1. The running service takes them.");
    await service.idle();
    const { db } = await stores.open({ dataDir });
    expect(await db.selectFrom("pulls").select("open").execute()).toEqual([{ open: 0 }]);

    await pruneHistory(db, 1, async () => {});
    expect(await db.selectFrom("reviews").select("verdict").orderBy("created_at").execute()).toEqual([
      { verdict: "needs-changes" },
      { verdict: "pass" },
    ]);
    await pruneHistory(db, -1, async () => {});
    for (const table of ["reviews", "pulls", "findings"])
      expect(await db.selectFrom(table).selectAll().execute()).toEqual([]);
  });
});

test("mirrors go when they are old or too large, the least recently used first, but not while in use", async () => {
  const dataDir = scratch();
  const mirror = (name, idleDays, kilobytes) => {
    const dir = join(dataDir, "mirrors", name);
    mkdirSync(join(dir, "objects"), { recursive: true });
    writeFileSync(join(dir, "objects/pack"), Buffer.alloc(kilobytes * 1024));
    const time = new Date(Date.now() - idleDays * DAY_MS);
    utimesSync(dir, time, time);
  };
  for (const each of [
    ["busy", 0, 1200],
    ["recent", 1, 500],
    ["large", 2, 500],
    ["old", 40, 1],
  ])
    mirror(...each);
  await pruneMirrors({ dataDir, mirrorMegabytes: 2 });
  expect(readdirSync(join(dataDir, "mirrors"))).toEqual(["busy", "recent"]);
  await pruneMirrors({ dataDir, mirrorMegabytes: 1 });
  expect(readdirSync(join(dataDir, "mirrors"))).toEqual(["busy"]);
});
