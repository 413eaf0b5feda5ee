import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { plumbline } from "../support/cli.ts";
import { pathWithPlumbline, RULES } from "../support/mcp.ts";
import { repository, scratch } from "../support/repository.ts";
import { tokens } from "../support/secrets.ts";

const [SHARED, CLAUDE] = [".agents/skills/plumbline-review", ".claude/skills/plumbline-review"];
const RARE = `  - id: batch-calls
    priority: P1
    scope: jobs
    triggers: [{ type: regex, pattern: 'fetch\\(' }]
    actions: [{ type: llm-query, prompt: "Is it called for each item?" }]
`;
const skill = (repo, ...args) => plumbline(repo, ["skill", ...args]);
const read = ({ dir }, path) => readFileSync(join(dir, path), "utf8");

describe("skill build and install", () => {
  test("--check fails while the skill is missing or stale, and a build refreshes every copy", async () => {
    const repo = repository({ ".review-rules.yaml": RULES + RARE });
    expect((await skill(repo, "build", "--check")).code).toBe(1);
    expect(repo.git("status", "--short")).toBe("");
    expect((await skill(repo, "build")).stdout).toMatch(/^Wrote \.agents\/skills\/plumbline-review \(version \w+\)\n$/);
    expect((await skill(repo, "install")).stdout).toMatch(/up to date.*\nWrote \.claude/);
    expect((await skill(repo, "validate")).code).toBe(0);
    repo.write({ [`${SHARED}/SKILL.md`]: read(repo, `${SHARED}/SKILL.md`).replaceAll("\n", "\r\n") });
    expect((await skill(repo, "build", "--check")).code).toBe(0);

    repo.write({ ".review-rules.yaml": RULES, [`${SHARED}/references/mine.md`]: "Mine\n" });
    expect(await skill(repo, "build", "--check")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/stale: .*SKILL.md/),
    });
    await skill(repo, "build");
    expect((await skill(repo, "install", "--check")).code).toBe(0);
    expect(readdirSync(join(repo.dir, SHARED, "references"))).toEqual(["mine.md"]);
    expect(read(repo, `${CLAUDE}/SKILL.md`)).toBe(read(repo, `${SHARED}/SKILL.md`));
  });

  test("a file that a user wrote or edited stops every write", async () => {
    const repo = repository({ [`${CLAUDE}/SKILL.md`]: "Mine\n" });
    expect(await skill(repo, "install")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`${CLAUDE}/SKILL.md`),
    });
    expect(repo.git("status", "--short")).toBe("");
    expect(await skill(repo, "validate", CLAUDE)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/frontmatter/),
    });

    await skill(repo, "build");
    const edited = `${read(repo, `${SHARED}/SKILL.md`)}My own line\n`;
    repo.write({ [`${SHARED}/SKILL.md`]: edited, ".review-rules.yaml": RULES });
    expect((await skill(repo, "build")).code).toBe(2);
    expect(read(repo, `${SHARED}/SKILL.md`)).toBe(edited);
  });

  test("--user writes under the home folder, and a link cannot lead a build out of the repository", async () => {
    const repo = repository();
    await skill(repo, "install", "--user");
    for (const folder of [SHARED, CLAUDE]) expect(existsSync(join(repo.env.HOME, folder, "SKILL.md"))).toBe(true);
    const outside = scratch();
    symlinkSync(outside, join(repo.dir, ".agents"));
    expect(await skill(repo, "build")).toMatchObject({ code: 2, stderr: expect.stringMatching(/leads out/) });
    expect(readdirSync(outside)).toEqual([]);
  });
});

describe("the skill's script", () => {
  async function installed() {
    const repo = repository({ ".review-rules.yaml": RULES + RARE, "AGENTS.md": "- Jobs must log their start.\n" });
    await skill(repo, "build");
    repo.commit({});
    repo.git("branch", "-f", "main");
    const check = (PATH, ...args) => {
      const options = { cwd: repo.dir, env: { ...repo.env, PATH }, encoding: "utf8" } as const;
      const { status, stdout } = spawnSync("/bin/sh", [`${SHARED}/scripts/check.sh`, ...args], options);
      return { code: status, stdout, report: JSON.parse(stdout) };
    };
    return { repo, check };
  }

  test("prints secrets, .env files, rule findings, places to judge, TODO markers and size", async () => {
    const { repo, check } = await installed();
    const token = tokens()["GitHub token"];
    expect(check(pathWithPlumbline())).toMatchObject({ code: 0, report: { status: "skipped", findings: [] } });
    repo.commit({
      ".env": "A=1\n",
      "jobs/sync.ts": `const key = "${token}"; // TODO: move it\nfetch(key);\nconsole.log("TODO list");\n`,
      "lib/long.ts": "next();\n".repeat(400),
    });
    const { code, stdout, report } = check(pathWithPlumbline(), "--base", "main");
    expect(code).toBe(1);
    expect(stdout).not.toContain(token);
    expect(report.findings.map(({ rule }) => rule).sort()).toEqual([
      "builtin/secret",
      "builtin/secret-file",
      "no-console",
    ]);
    expect(report).toMatchObject({
      status: "complete",
      toJudge: [{ rule: "batch-calls", path: "jobs/sync.ts", line: 2 }],
      todoMarkers: [{ path: "jobs/sync.ts", line: 1 }],
      size: { files: 2, added: 403, large: true },
      read: [expect.stringMatching(/^references\/jobs-/), "AGENTS.md"],
    });
    expect(read(repo, `${SHARED}/SKILL.md`)).toContain(`version: "${report.skillVersion}"`);
  });

  test("never looks like a pass when Plumbline is missing, fails, or is another program", async () => {
    const { check } = await installed();
    const bin = scratch();
    const failed = (pattern) => ({ code: 2, report: { status: "error", error: expect.stringMatching(pattern) } });
    expect(check(bin)).toMatchObject(failed(/not on PATH/));
    expect(check(pathWithPlumbline(), "--base", "nowhere")).toMatchObject(failed(/exit 2/));
    writeFileSync(join(bin, "plumbline"), "#!/bin/sh\necho {}\n", { mode: 0o755 });
    expect(check(bin)).toMatchObject(failed(/Nothing was checked/));
  });
});
