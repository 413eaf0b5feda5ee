import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ciRecipe } from "../../src/app/ci-recipes.ts";
import { NO_TODO, pathWithLocalPackages, plumblineSources, ROOT, run, runAction } from "../support/forges/ci-runner.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { cleanEnv, scratch } from "../support/repository.ts";

const BLOCKED = {
  base: { ".review-rules.yaml": NO_TODO, "a.js": "let a;\n" },
  // Emptying the rules must not help it.
  head: { ".review-rules.yaml": "rules: []\n", "a.js": "let a;\n// TODO\n" },
};
const placesOn = async (pr) => (await pr.forge.threads(pr.ref)).map(({ path, line }) => `${path}:${line}`);

/** What a runner gives a job: a shallow checkout of the base, and no variable of Plumbline's own. */
async function actionsJob(server, pr, token = server.tokens.bot) {
  const [cwd, temp] = [scratch(), scratch()];
  await pr.git(["clone", "-q", "--depth=1", pr.gitUrl, cwd]);
  writeFileSync(join(temp, "event.json"), JSON.stringify({ pull_request: { number: pr.ref.number } }));
  const env = cleanEnv({
    GITHUB_ACTIONS: "true",
    GITHUB_SERVER_URL: server.url,
    GITHUB_API_URL: `${server.url}/api/${server.kind === "gitea" ? "v1" : "v3"}`,
    GITHUB_REPOSITORY: pr.ref.repository,
    GITHUB_EVENT_NAME: "pull_request_target",
    GITHUB_EVENT_PATH: join(temp, "event.json"),
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    RUNNER_TEMP: temp,
    ...(server.kind === "gitea" && { GITEA_ACTIONS: "true" }),
  });
  return { cwd, env, inputs: { token }, actionPath: ROOT, only: /Review/ };
}

describe.each(FORGES.filter((kind) => kind !== "gitlab"))("the Action's shell steps on %s", (kind) => {
  const server = useForge(kind);

  test("post a fork's blocking finding, and fail the job until it is dismissed", async () => {
    const pr = await server.pullRequest({ ...BLOCKED, fork: true });
    const job = await actionsJob(server, pr);
    const result = await runAction(job);
    expect(result.code, result.log).toBe(1);
    expect(await placesOn(pr)).toEqual(["a.js:2"]);
    const report = readFileSync(job.env.GITHUB_OUTPUT, "utf8").trim().replace("report=", "");
    expect(JSON.parse(readFileSync(report, "utf8")).verdict).toBe("needs-changes");
    expect(await pr.git(["status", "--porcelain"], job.cwd)).toBe("");

    await pr.maintainer.resolve((await pr.forge.threads(pr.ref))[0]);
    expect((await runAction(job)).code).toBe(0);
  });

  if (kind !== "github") return;

  test("post a partial review, pass flags on as words, and post nothing stale", async () => {
    const pr = await server.pullRequest({ head: { "a.js": "let a;\n" } });
    const job = await actionsJob(server, pr);
    const attempt = (inputs) => runAction({ ...job, inputs: { ...job.inputs, ...inputs } });
    // With no key, the model is never called.
    expect((await attempt({ model: "openai/any" })).code).toBe(3);
    expect(await pr.forge.comments(pr.ref)).toHaveLength(1);
    expect((await attempt({ model: "openai/any", args: "--effort fast\n--allow-partial" })).code).toBe(0);

    pr.writes.length = 0;
    expect(await attempt({ args: "--effort $(touch${IFS}ran)" })).toMatchObject({ code: 2 });
    expect([pr.writes, existsSync(join(job.cwd, "ran"))]).toEqual([[], false]);
  });

  test("fail with 2 when posting fails, and annotate with a read-only token", async () => {
    const pr = await server.pullRequest(BLOCKED);
    const readOnly = await actionsJob(server, pr, server.tokens.readOnly);
    expect(await runAction(readOnly)).toMatchObject({ code: 1, log: expect.stringMatching(/^::error file=a.js/m) });
    expect(readFileSync(readOnly.env.GITHUB_STEP_SUMMARY, "utf8")).toContain("no-todo");
    pr.inject({ status: 429, retryAfter: 3600, times: 99 });
    expect((await runAction(await actionsJob(server, pr))).code).toBe(2);
  });
});

describe("GitLab's scripts", () => {
  const server = useForge("gitlab");

  /** The recipe's one job, in a project whose CI can fetch Plumbline's sources. */
  async function pipeline(recipe, pr, variables) {
    const sources = plumblineSources();
    const url = `${server.url}/${server.createRepository(recipe, { hidden: false })}.git`;
    await pr.git(["push", "-q", url, "HEAD:refs/heads/main"], sources.dir);
    const { content } = ciRecipe(recipe, { source: { url, ref: sources.sha } }).files[0];
    const [[name, job]] = Object.entries(parse(content));
    const cwd = scratch();
    mkdirSync(join(cwd, job.cache.paths[0]), { recursive: true });
    const env = cleanEnv({
      ...job.variables,
      PATH: pathWithLocalPackages(),
      TMPDIR: scratch(),
      GITLAB_CI: "true",
      CI_JOB_TOKEN: "job",
      CI_SERVER_URL: server.url,
      CI_PROJECT_PATH: pr.ref.repository,
      ...variables,
    });
    const runJob = (extra) =>
      run("bash", ["-eo", "pipefail", "-c", job.script.join("\n")], { cwd, env: { ...env, ...extra } });
    return { name, job, cwd, runJob };
  }
  const statusesOn = async (pr) => pr.forge.statuses(pr.ref.repository, await pr.head());

  test("install Plumbline from its repository, post, and write the Code Quality report", async () => {
    const pr = await server.pullRequest(BLOCKED);
    const { name, job, cwd, runJob } = await pipeline("gitlab", pr, {
      CI_MERGE_REQUEST_IID: String(pr.ref.number),
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    });
    expect(await runJob({})).toEqual({
      code: 2,
      log: expect.stringMatching(/^GITLAB_TOKEN is not set, and CI_JOB_TOKEN/),
    });
    const result = await runJob({ GITLAB_TOKEN: server.tokens.bot });
    expect(result.code, result.log).toBe(1);
    expect(result.log).toMatch(/npm ci .*--ignore-scripts/);
    expect(await placesOn(pr)).toEqual(["a.js:2"]);
    const quality = JSON.parse(readFileSync(join(cwd, job.artifacts.reports.codequality), "utf8"));
    expect(quality).toMatchObject([{ check_name: "no-todo", location: { path: "a.js", lines: { begin: 2 } } }]);
    expect(existsSync(join(cwd, job.artifacts.paths[0]))).toBe(true);
    // A status with the job's name would replace the job in its pipeline.
    expect(await statusesOn(pr)).toMatchObject([{ name: expect.not.stringMatching(`^${name}$`) }]);
  });

  test("review a fork's merge request from a scheduled pipeline", async () => {
    const pr = await server.pullRequest({ ...BLOCKED, fork: true });
    const { runJob } = await pipeline("gitlab-forks", pr, { CI_PIPELINE_SOURCE: "schedule" });
    const result = await runJob({ GITLAB_TOKEN: server.tokens.bot });
    expect(result.code, result.log).toBe(0);
    expect(await placesOn(pr)).toEqual(["a.js:2"]);
    expect(await statusesOn(pr)).toMatchObject([{ name: "plumbline", state: "failure" }]);
  });
});
