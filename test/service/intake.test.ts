import { fork } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { nameFilter } from "../../src/service/filters.ts";
import { githubEvent } from "../../src/service/intake/github-events.ts";
import { gitlabEvent } from "../../src/service/intake/gitlab-events.ts";
import { createLog } from "../../src/service/log.ts";
import { CLI, plumbline } from "../support/cli.ts";
import { jsonServer, sendJson } from "../support/loopback.ts";
import { cleanEnv, scratch } from "../support/repository.ts";
import { startService } from "../support/service.ts";
import { commented, delivery, pushed, WEBHOOK_SECRET } from "../support/service-process.ts";

const KINDS = ["github", "gitlab", "gitea"];
const pull = (forge, number = 1, repository = "acme/app") => ({ forge, repository, number });

/** Forges that an intake never calls. */
async function forgeEnv() {
  const url = await jsonServer((_, response) => sendJson(response, 404, {}));
  const urls = { GITHUB_API_URL: `${url}/a/api/v3`, GITLAB_URL: `${url}/b`, GITEA_URL: `${url}/c` };
  return cleanEnv({ ...urls, GITHUB_TOKEN: "t", GITLAB_TOKEN: "t", GITEA_TOKEN: "t" });
}

const intake = async (args = [], env = {}) =>
  startService({ env: { ...(await forgeEnv()), ...env }, args: ["--role", "intake", ...args] });

describe("POST /webhook", () => {
  test("stores an authentic delivery once, and refuses the others", async () => {
    const service = await intake(["--repos", "acme/*,!acme/old"]);
    const statusFor = async (request) => (await service.deliver(request)).status;
    for (const forge of KINDS) {
      const request = pushed(pull(forge));
      expect(await statusFor(pushed(pull(forge), null, { secret: "another" }))).toBe(401);
      expect((await Promise.all([request, request].map(statusFor))).sort()).toEqual([200, 202]);
      expect(await service.deliver(request)).toEqual({ status: 200, result: "duplicate" });
      expect(await statusFor(pushed(pull(forge, 1, "ACME/App")))).toBe(202);
      expect(await statusFor(pushed(pull(forge, 1, "acme/old")))).toBe(200);
      expect(await statusFor(pushed(pull(forge, 1, "other/app")))).toBe(200);
      expect(await statusFor(delivery(forge, "ping", {}))).toBe(200);
      expect(await statusFor(delivery(forge, "pull_request", "{"))).toBe(400);
      expect(await statusFor(pushed(pull(forge, 1, "acme/../app")))).toBe(400);
      expect(await statusFor(pushed(pull(forge, 2 ** 31)))).toBe(400);
    }
    expect(await statusFor({ method: "POST", body: "{}" })).toBe(400);
    expect(await statusFor({ ...pushed(pull("github")), body: pushed(pull("github", 2)).body })).toBe(401);
    expect(await statusFor(delivery("github", "push", "x".repeat(6 * 2 ** 20)))).toBe(413);
    const unsized = { body: new Blob(["x".repeat(6 * 2 ** 20)]).stream(), duplex: "half" };
    expect(await statusFor({ ...delivery("github", "push", ""), ...unsized })).toBe(413);
    expect(await statusFor(pushed(pull("github"), null, { description: "é".repeat(2 ** 20) }))).toBe(202);
    const form = new URLSearchParams({ payload: pushed(pull("github", 2)).body }).toString();
    expect(await statusFor(delivery("github", "pull_request", form))).toBe(202);

    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    expect(metrics).toContain('plumbline_webhook_seconds_count{result="queued"} 8');
    expect(metrics).toContain('plumbline_jobs{state="waiting"} 4');
    expect(await service.health()).toEqual({
      status: "ok",
      role: "intake",
      jobs: { waiting: 4, running: 0, failed: 0 },
    });
    expect(await service.stop()).toBe(0);
  });

  test("checks GitLab's signing token, and ignores a forge that has no token", async () => {
    const key = Buffer.alloc(32, 7);
    const secret = `whsec_${key.toString("base64")}`;
    const service = await intake([], { PLUMBLINE_WEBHOOK_SECRET: secret, GITHUB_TOKEN: "" });
    const signed = (time) => {
      const { body } = pushed(pull("gitlab"));
      const signature = `v1,old v1,${createHmac("sha256", key).update(`id.${time}.${body}`).digest("base64")}`;
      const headers = { "webhook-id": "id", "webhook-timestamp": String(time), "webhook-signature": signature };
      return { method: "POST", body, headers: { ...headers, "x-gitlab-event": "Merge Request Hook" } };
    };
    const now = Math.floor(Date.now() / 1000);
    expect((await service.deliver(signed(now - 3600))).status).toBe(401);
    expect((await service.deliver(signed(now))).status).toBe(202);
    expect((await service.deliver(pushed(pull("github"), null, { secret }))).result).toBe("ignored");
  });
});

describe("events", () => {
  const github = (event, action, extra = {}) =>
    githubEvent(event, { ...JSON.parse(pushed(pull("github")).body), action, ...extra })?.cause ?? null;
  const gitlab = (action, changes = {}) =>
    gitlabEvent("Merge Request Hook", {
      ...JSON.parse(pushed(pull("gitlab")).body),
      object_attributes: { iid: 1, action },
      changes,
    })?.cause ?? null;

  test("only what can change the review starts a job", () => {
    expect(
      ["opened", "closed", "ready_for_review", "labeled", "assigned"].map((action) => github("pull_request", action)),
    ).toEqual(["push", "other", "other", "labels", null]);
    expect(github("pull_request", "edited", { changes: { title: { from: "Old" } } })).toBeNull();
    expect(github("pull_request", "edited", { changes: { title: { from: "WIP: Old" } } })).toBe("other");
    expect(github("pull_request", "edited", { changes: { base: { ref: { from: "main" } } } })).toBe("other");
    expect(github("pull_request_comment", "reviewed", { review: { content: "" } })).toBe("other");
    expect(
      github("pull_request_comment", "reviewed", { review: { content: "<!-- plumbline:v1:default:review -->" } }),
    ).toBeNull();
    expect([gitlab("open"), gitlab("merge"), gitlab("approved")]).toEqual(["push", "other", null]);
    expect([{ title: {} }, { labels: {} }, { draft: {} }].map((changes) => gitlab("update", changes))).toEqual([
      null,
      "labels",
      "other",
    ]);
  });

  test.each([
    ["github", githubEvent, "issue_comment"],
    ["gitlab", gitlabEvent, "Note Hook"],
  ])("on %s, a comment starts a job only if it may be someone's command", (forge, read, event) => {
    const starts = (body) => read(event, JSON.parse(commented(pull(forge), body).body)) !== null;
    expect(["@plumbline review", "Thanks.\r\n@Plumbline Explain why", "@bot[bot]: fix"].map(starts)).toEqual([
      true,
      true,
      true,
    ]);
    expect(["Looks good", "<!-- plumbline:v1:default:note -->\n\n@plumbline review"].map(starts)).toEqual([
      false,
      false,
    ]);
  });

  test("any JSON is read, ignored or called malformed", async () => {
    const events = fc.constantFrom("pull_request", "issue_comment", "Note Hook", "Merge Request Hook");
    await fc.assert(
      fc.property(events, fc.jsonValue(), fc.constantFrom(githubEvent, gitlabEvent), (event, payload, read) => {
        try {
          expect(read(event, payload)).toBeNull();
        } catch (error) {
          expect(error).toBeInstanceOf(z.ZodError);
        }
      }),
    );
  });
});

test("filters ignore letter case, and take brackets as they stand", () => {
  const authors = nameFilter(["!*[bot]"]);
  expect(["Renovate[bot]", "robot", "tob"].map((name) => authors(name))).toEqual([false, true, true]);
  const labels = nameFilter(["Review", "!wip"]);
  expect([["review"], ["review", "WIP"], []].map((names) => labels(...names))).toEqual([true, false, false]);
  expect(["acme/a", "acme/sub/a"].map((name) => nameFilter(["acme/*"])(name))).toEqual([true, false]);
});

test("the log masks the operator's secrets in every field", () => {
  const password = ["pa", "ss", "9f8e7d6c5b4a"].join("");
  const env = {
    PLUMBLINE_WEBHOOK_SECRET: `${WEBHOOK_SECRET}"`,
    PLUMBLINE_DATABASE_URL: `postgres://me:${password}@db/app`,
  };
  const lines = [];
  createLog("info", env, (line) => lines.push(line)).warn({ error: `Bad ${password}` }, `Sent ${WEBHOOK_SECRET}"`);
  expect(JSON.parse(lines[0])).toMatchObject({
    level: "warn",
    error: "Bad PLUMBLINE_MASKED_SECRET",
    msg: "Sent PLUMBLINE_MASKED_SECRET",
  });
});

describe("starting", () => {
  test.each([
    [{ PLUMBLINE_WEBHOOK_SECRET: " " }, "PLUMBLINE_WEBHOOK_SECRET is not set"],
    [{ GITHUB_TOKEN: "", GITLAB_TOKEN: "", GITEA_TOKEN: "" }, "No forge is configured"],
    [{ PLUMBLINE_DATABASE_URL: "mysql://db/app" }, "not a PostgreSQL URL"],
    [{ PLUMBLINE_JOBS: "many" }, 'PLUMBLINE_JOBS cannot be "many"'],
    [{ PLUMBLINE_MODEL: "nonesuch" }, "nonesuch"],
  ])("is refused with %o", async (extra, message) => {
    const env = { ...(await forgeEnv()), PLUMBLINE_WEBHOOK_SECRET: WEBHOOK_SECRET, ...extra };
    const { code, stderr } = await plumbline({ dir: scratch(), env }, ["serve", "--port", "0"]);
    expect(stderr).toContain(message);
    expect([code, stderr.includes("fault in Plumbline")]).toEqual([2, false]);
  });

  test("takes settings from a named file as Windows saves it, and flags over them", async () => {
    const file = join(scratch(), "env");
    writeFileSync(file, "\uFEFFPLUMBLINE_REPOS=acme/only\r\n# A comment\r\nPLUMBLINE_ROLE=worker\r\n");
    const service = await intake(["--env-file", file]);
    expect((await service.deliver(pushed(pull("gitea")))).result).toBe("ignored");
    expect((await service.deliver(pushed(pull("gitea", 1, "acme/only")))).result).toBe("queued");
  });

  test("under a supervisor that listens inside the process, as PM2 does, the process still ends", async () => {
    const env = { ...(await forgeEnv()), PLUMBLINE_WEBHOOK_SECRET: WEBHOOK_SECRET };
    const execArgv = ["--import", 'data:text/javascript,process.on("message", () => {})'];
    const args = ["serve", "--role", "intake", "--port", "0", "--data-dir", scratch()];
    const child = fork(CLI, args, { env, execArgv, silent: true });
    onTestFinished(() => child.kill("SIGKILL"));
    await once(child.stderr, "data");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([0, null]);
  });

  test("a SQLite folder takes one worker and any number of intakes, and a port one listener", async () => {
    const env = await forgeEnv();
    const { dataDir, url } = await startService({ env });
    await expect(startService({ env, dataDir })).rejects.toThrow(/Exited with 2.*Another Plumbline is working on/);
    await expect(startService({ env, args: ["--port", new URL(url).port] })).rejects.toThrow("Cannot listen on");
    expect((await (await startService({ env, dataDir, args: ["--role", "intake"] })).health()).status).toBe("ok");
  });
});
