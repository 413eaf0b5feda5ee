import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { plumbline, reviewJson } from "../support/cli.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { repository, scratch } from "../support/repository.ts";

const SOURCE = ["--source", "https://git.example.com/tools/plumbline#v1"];

describe("init", () => {
  test("writes rules at the root that validate, pass their examples and block nothing", async () => {
    const repo = repository({ "src/a.txt": "a\n" });
    expect((await plumbline({ ...repo, dir: join(repo.dir, "src") }, ["init"])).code).toBe(0);
    repo.write({
      "test_a.py": "def test_a():\n    time.sleep(1)\n",
      "a_test.go": "package a\nfunc TestA() { time.Sleep(1) }\n",
    });
    expect((await plumbline(repo, ["rules", "test"])).code).toBe(0);
    expect(await reviewJson(repo)).toMatchObject({
      code: 0,
      findings: [],
      report: { shadow: [{ line: 2 }, { line: 2 }] },
    });
  });

  test("overwrites nothing, and says what to add", async () => {
    const repo = repository({ ".review-rules.yml": "rules: []\n", ".gitlab-ci.yml": "mine: {}\n" });
    const { stdout } = await plumbline(repo, ["init", "--ci", "gitlab", ...SOURCE]);
    expect(stdout).toMatch(
      /Kept \.review-rules\.yml\nWrote \.gitlab\/plumbline\.yml\nKept \.gitlab-ci\.yml\. Add this/,
    );
    expect(repo.git("status", "--short")).toBe("?? .gitlab/");
  });

  test("chooses the workflow by the remote, and writes nothing without a source", async () => {
    const repo = repository();
    repo.git("remote", "add", "origin", "git@github.com:team/app.git");
    expect(await plumbline(repo, ["init", "--ci"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--source"),
    });
    expect(existsSync(join(repo.dir, ".review-rules.yaml"))).toBe(false);
    await plumbline(repo, ["init", "--ci", ...SOURCE]);
    expect(readFileSync(join(repo.dir, ".github/workflows/plumbline.yml"), "utf8")).toContain("tools/plumbline");
  });

  test.each([
    [null, ".git/hooks"],
    ["team-hooks", "team-hooks"],
  ])("a git hook goes where git looks: %s", async (setting, folder) => {
    const repo = repository();
    if (setting) repo.git("config", "core.hooksPath", setting);
    await plumbline(repo, ["init", "--ci", "git-hook"]);
    expect(statSync(join(repo.dir, folder, "pre-commit")).mode & 0o100).toBe(0o100);
  });

  test("writes no hook that a folder of hooks for every repository would leave unused", async () => {
    const repo = repository();
    const env = { GIT_CONFIG_GLOBAL: join(scratch(), "config") };
    writeFileSync(env.GIT_CONFIG_GLOBAL, `[core]\nhooksPath = ${scratch()}\n`);
    expect(await plumbline(repo, ["init", "--ci", "git-hook"], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("every repository's hooks"),
    });
    expect(existsSync(join(repo.dir, ".git/hooks/pre-commit"))).toBe(false);
  });
});

test("init adds the MCP server to a project's configuration, and prints a user's", async () => {
  const repo = repository({ ".mcp.json": '{"mcpServers":{"mine":{}}}' });
  const { stdout } = await plumbline(repo, ["init", "--mcp", "claude-code", "--mcp", "claude-desktop"]);
  expect(stdout).toMatch(/Added to \.mcp\.json\nKept .*claude_desktop_config\.json\. Add this[\s\S]*--repo/);
  expect(Object.keys(JSON.parse(readFileSync(join(repo.dir, ".mcp.json"), "utf8")).mcpServers)).toEqual([
    "mine",
    "plumbline",
  ]);
});

describe("doctor", () => {
  test("passes with nothing optional set up", async () => {
    const { code, stdout } = await plumbline(repository(), ["doctor"]);
    expect(stdout).toMatch(/ok +git.*\nok +change.*\nok +syntax.*\noff +rules[\s\S]*off +model[\s\S]*off +forge/);
    expect(code).toBe(0);
  });

  test("names every part that fails, and asks the model each time", async () => {
    let reply = { ready: true };
    const model = await modelEndpoint(() => reply);
    const repo = repository({ ".review-rules.yaml": "rules:\n  - idd: a\n" });
    expect((await plumbline(repo, ["doctor", ...model.args])).stdout).toMatch(/ok +model/);
    reply = raw(401, "no");
    expect(await plumbline(repo, ["doctor", ...model.args])).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/failed rules +\.review-rules\.yaml:2[\s\S]*failed model/),
    });
  });
});
