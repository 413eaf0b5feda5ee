import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { CLI, reviewJson, startPlumbline } from "../support/cli.ts";
import { hang, modelEndpoint } from "../support/model-endpoint.ts";
import { reviewer } from "../support/replies.ts";
import { repository, scratch } from "../support/repository.ts";

function work() {
  const repo = repository({ "a.py": "x = 1\n" });
  repo.write({ "a.py": "breakpoint()\ny = 2\n" });
  return repo;
}

/** Runs a shell line in which `plumbline` is the built command. */
function shell({ dir, env }, line, cli = CLI) {
  const script = `plumbline() { "$NODE" "$CLI" "$@"; }; ${line}`;
  return spawnSync("sh", ["-c", script], {
    cwd: dir,
    env: { ...env, NODE: process.execPath, CLI: cli },
    encoding: "utf8",
  });
}

test("a report that does not fit on its disk goes to stdout, and no part of it stays", () => {
  const [repo, file] = [work(), join(scratch(), "report.sarif")];
  const { status, stdout } = shell(repo, `ulimit -f 1; plumbline review --format sarif --output "${file}"`);
  expect([status, JSON.parse(stdout).runs[0].results.length, readFileSync(file, "utf8")]).toEqual([2, 1, ""]);
});

test.runIf(existsSync("/dev/full"))("a full stdout exits 2, and a full stderr changes no exit code", () => {
  const repo = work();
  expect(shell(repo, "plumbline review >/dev/full")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/help/),
  });
  expect(shell(repo, "plumbline review --output /dev/null 2>/dev/full").status).toBe(0);
});

test("a failure of the machine gets advice, and no stack", () => {
  const { status, stderr } = shell(work(), "mkdir gone; cd gone; rmdir ../gone; plumbline review");
  expect(status).toBe(2);
  expect(stderr).toMatch(/^error: .*\n help: Change to a folder that exists\.\n$/m);
});

test("input that never ends is refused", () => {
  const { status, stderr } = shell(work(), "plumbline review --diff - </dev/zero");
  expect([status, stderr]).toEqual([2, expect.stringContaining("Standard input is larger than 200 MB")]);
});

test("a closed terminal cancels the work as Ctrl-C does", async () => {
  const model = await modelEndpoint(hang);
  const { child, done } = startPlumbline(work(), ["review", ...model.args]);
  await vi.waitUntil(() => model.requests.length > 0, { timeout: 30_000 });
  child.kill("SIGHUP");
  expect(await done).toMatchObject({ code: 129, stdout: "" });
});

test("two runs at once share a cache, and mend its damaged entries", async () => {
  const [repo, cache, model] = [work(), scratch(), await modelEndpoint(reviewer())];
  const run = async () => (await reviewJson(repo, [...model.args, "--cache-dir", cache])).report;
  const first = await run();
  const answers = join(cache, "answers");
  for (const name of readdirSync(answers)) writeFileSync(join(answers, name), '{"value":');
  for (const report of await Promise.all([run(), run()])) expect(report).toEqual({ ...first, usage: report.usage });
  expect((await run()).usage).toMatchObject({ requests: 0, cacheHits: 1 });
});

test("spaces and Chinese work in the paths of the install, the home, the repository and its files", () => {
  const [repo, top] = [work(), join(scratch(), "我的 目录#1%")];
  const root = dirname(dirname(CLI));
  repo.write({ "源 码/主 程序.py": "breakpoint()\n" });
  cpSync(repo.dir, join(top, "仓 库"), { recursive: true });
  cpSync(dirname(CLI), join(top, "dist"), {
    recursive: true,
    filter: (path) => !/(?<!python)\.so|types$/.test(path.slice(root.length)),
  });
  cpSync(join(root, "package.json"), join(top, "package.json"));
  symlinkSync(join(root, "node_modules"), join(top, "node_modules"));
  mkdirSync(join(top, "家 home"));
  const place = { dir: join(top, "仓 库"), env: { ...repo.env, HOME: join(top, "家 home") } };
  const report = JSON.parse(shell(place, "plumbline review --format json", join(top, "dist/cli.js")).stdout);
  expect(report.suggestions.map(({ path }) => path)).toEqual(["a.py", "源 码/主 程序.py"]);
  expect(report.summary).toBe("The change adds 3 lines and removes 1, in 2 files.");
});
