import { describe, expect, test } from "vitest";
import { listRules, testRules, validateRules } from "../../src/app/rules.ts";
import { backtestRules } from "../../src/app/rules-backtest.ts";
import { explainTarget } from "../../src/app/rules-explain.ts";
import { plumbline } from "../support/cli.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { repository, scratch } from "../support/repository.ts";
import { rulesText, TOKEN } from "../support/rules.ts";

const ast = (pattern) => [{ type: "ast-match", pattern }];
const regex = (pattern) => [{ type: "regex", pattern }];
const ASK = [{ type: "llm-query", prompt: "Is it risky?" }];
const withRules = (rules, files = {}, settings = {}) =>
  repository({ ".review-rules.yaml": rulesText(rules, settings), ...files });
const wary = () =>
  modelEndpoint(({ prompt }) => ({ answer: prompt.includes("BAD") ? "yes" : "no", confidence: 0.95, reason: "So." }));
const optionsOf = (model) => ({ ...model.options, cache: false });

describe("validate", () => {
  test("reports every unusable pattern, even where no file would meet it", async () => {
    const repo = withRules([{ triggers: ast("f((("), languages: "go" }, { triggers: regex("a(?=b)") }]);
    const { code, stdout } = await plumbline(repo, ["rules", "validate"]);
    expect(stdout).toMatch(/error: \.review-rules\.yaml:\d+: rule r1: The pattern/);
    expect(stdout).toContain("rule r2: bad regular expression");
    expect(code).toBe(2);
  });

  test("follows includes, and holds scopes and required rules to their limits", async () => {
    const { host } = repository({
      ".review-rules.yaml": "rules:\n  - !include rules/a.yaml\n",
      "rules/a.yaml": rulesText([
        { triggers: regex("x"), scope: "*.ts", examples: { flagged: ["x"] } },
        { triggers: regex("y"), scope: "lib", mode: "shadow", examples: { flagged: ["y"] } },
      ]),
      "a.ts": "",
      "b.ts": "",
    });
    expect(await validateRules({ maxFiles: 2, require: ["r1", "secret"] }, host)).toMatchObject({
      files: [
        { path: ".review-rules.yaml", rules: 0 },
        { path: "rules/a.yaml", rules: 2 },
      ],
      errors: [],
      warnings: [{ message: expect.stringContaining("r2: its scope covers no file") }],
    });
    const { errors } = await validateRules({ maxFiles: 1, require: ["r2", "absent"] }, host);
    expect(errors.map(({ message }) => message).join("\n")).toMatch(
      /shadow mode\n.*absent is missing.*\n.*covers 2 files/,
    );
  });

  test("warns of a language in scope that the pattern cannot be read in", async () => {
    const rule = { triggers: ast("defer $F()"), examples: { flagged: ["func f() { defer g() }"] } };
    const repo = withRules([rule], { "a.go": "", "b.py": "" });
    const { code, stdout } = await plumbline(repo, ["rules", "validate", "--strict"]);
    expect([code, stdout]).toEqual([2, expect.stringContaining("does not parse as Python")]);
  });

  test("a missing include or rules file is an error in the JSON too", async () => {
    const repo = repository({ ".review-rules.yaml": "rules:\n  - !include gone.yaml\n" });
    const { stdout } = await plumbline(repo, ["rules", "validate", "--format", "json"]);
    expect(JSON.parse(stdout)).toMatchObject({ valid: false, errors: [{ message: expect.stringContaining(":2:") }] });
    const { errors } = await validateRules({}, { ...repo.host, cwd: scratch() });
    expect(errors[0].message).toContain("There is no .review-rules.yaml");
  });
});

test("list shows each rule's kind and mode, and with --all those that are off", async () => {
  const rules = [
    { triggers: regex("x"), name: "a\u001b[2J", id: "a\u001b[2J" },
    { triggers: regex("x"), actions: ASK, mode: "shadow" },
    { actions: ASK },
  ];
  const repo = withRules(rules, {}, { "built-in": { secret: "off" } });
  const listed = await listRules({ all: true }, repo.host);
  expect(listed.slice(0, 3).map(({ kind, mode }) => `${kind} ${mode}`)).toEqual([
    "trigger enforce",
    "question shadow",
    "checklist enforce",
  ]);
  expect(listed.find(({ id }) => id === "builtin/secret").mode).toBe("off");
  const { stdout } = await plumbline(repo, ["rules", "list"]);
  expect(stdout).toMatch(/r2 +P1 +shadow +question/);
  expect(stdout).not.toContain("\u001b");
});

describe("test", () => {
  const resultsOf = ({ rules }) =>
    rules.flatMap(({ examples }) => examples.map(({ result, stage }) => `${result} ${stage}`));

  test("tells missed from noisy, and exits 1", async () => {
    const examples = { flagged: ["eval(a)", "window.run(a)"], allowed: ["eval('1')", "// eval(a)"] };
    const repo = withRules([{ triggers: ast("eval($A)"), languages: "typescript", examples }]);
    const { code, stdout } = await plumbline(repo, ["rules", "test"]);
    expect(stdout).toContain("missed at the trigger: flagged example 2");
    expect(stdout).toContain("noisy at the trigger: allowed example 1");
    expect([code, stdout.split("\n").at(-2)]).toEqual([1, "Examples of 1 rule: 2 passed, 1 missed, 1 noisy."]);
  });

  test.each([
    [{ scope: ["service/**/*.go", "!**/*_test.go"], triggers: ast("http.Get($$$)") }, "func f() { http.Get(u) }"],
    [{ scope: "src/*", triggers: ast("print($A)") }, "print(1)"],
    [{ scope: "*.{py,go}", triggers: ast("run($A)") }, "func f() { run(1) }"],
    [{ scope: "app", languages: "typescript", triggers: ast("<img $$$ />") }, "const a = <img src='a' />;"],
    [{ triggers: ast("defer $F()") }, "func f() { defer g() }"],
    [{ scope: "Dockerfile", triggers: regex(":latest") }, "FROM a:latest"],
    [{ triggers: [{ type: "path", pattern: "db/*.sql" }] }, ""],
  ])("finds a path for an example of %j", async (rule, code) => {
    const { host } = withRules([{ ...rule, examples: { flagged: [code] } }], {}, { exclude: "src" });
    expect(resultsOf(await testRules([], {}, host))).toEqual(["passed trigger"]);
  });

  test("a trigger for another language is not blamed for a miss", async () => {
    const triggers = [...ast("defer $F()"), ...ast("run($A)")];
    const { host } = withRules([{ triggers, examples: { flagged: [{ path: "a.py", code: "walk(1)" }] } }]);
    expect((await testRules([], {}, host)).rules[0].examples[0].reason).toBe("its pattern matches no added code");
  });

  test("a named rule with no example does not pass for tested", async () => {
    const { host } = withRules([{ triggers: regex("run") }]);
    await expect(testRules(["r1"], {}, host)).rejects.toThrow("There is no example to test for r1");
  });

  test("a question is tested only by a model, and is never passed without one", async () => {
    const examples = { flagged: ["run(BAD)", "run(a)"], allowed: ["run(b)", "run(BAD, 1)", "walk()"] };
    const repo = withRules([{ triggers: regex("run"), actions: ASK, examples }]);
    expect(resultsOf(await testRules([], {}, repo.host))).toEqual([
      ...Array(4).fill("unanswered question"),
      "passed trigger",
    ]);
    expect(resultsOf(await testRules([], optionsOf(await wary()), repo.host))).toEqual([
      "passed question",
      "missed question",
      "passed question",
      "noisy question",
      "passed trigger",
    ]);
    expect(
      (await plumbline(repo, ["rules", "test", "--max-requests", "1", "--max-tokens", "1", ...(await wary()).args]))
        .code,
    ).toBe(3);
  });

  test("an example that no model may see says so", async () => {
    const { host } = withRules([{ actions: ASK, examples: { flagged: [{ path: "go.sum", code: "BAD" }] } }]);
    expect(JSON.stringify(await testRules([], optionsOf(await wary()), host))).toContain(
      "no model is shown such a file",
    );
  });

  test("a fix that does not parse fails", async () => {
    const actions = [{ type: "suggest", replacement: "g((($A" }];
    const { host } = withRules([
      { triggers: ast("f($A)"), languages: "python", actions, examples: { flagged: ["f(1)"] } },
    ]);
    expect(resultsOf(await testRules([], {}, host))).toEqual(["bad-fix trigger"]);
  });

  test("runs the built-in rules' examples anywhere, and refuses an unknown id", async () => {
    const { host } = repository();
    const results = resultsOf(await testRules([], { builtIn: true }, { ...host, cwd: scratch() }));
    expect(new Set(results)).toEqual(new Set(["passed trigger"]));
    await expect(testRules(["builtin/secrt"], {}, host)).rejects.toMatchObject({
      advice: 'Did you mean "builtin/secret"?',
    });
  });
});

describe("explain", () => {
  const fates = ({ explanations }, rule) =>
    explanations.filter((each) => each.rule === rule).map(({ path, line, result }) => `${path}:${line} ${result}`);

  test("gives each file's and each match's fate", async () => {
    const rule = { triggers: ast("run($$$)"), scope: "*.ts", actions: ASK };
    const repo = withRules([rule], { "old.ts": "run(1);\n" }, { exclude: "skip" });
    repo.write({
      "bad.ts": `run(BAD, "${TOKEN}");\n`,
      "fine.ts": "run(2);\n",
      "hushed.ts": "run(BAD); // plumbline-ignore r1: known\n",
      "notes.py": "run(1)\n",
      "old.ts": "run(1);\nwalk();\n",
      "skip/a.ts": "run(BAD);\n",
    });
    const account = await explainTarget("r1", { kind: "branch" }, optionsOf(await wary()), repo.host);
    expect(fates(account, "r1")).toEqual([
      "bad.ts:1 fired",
      "fine.ts:1 cleared",
      "hushed.ts:1 suppressed",
      "notes.py:null out-of-scope",
      "old.ts:null no-match",
      "skip/a.ts:null skipped",
    ]);
    expect(JSON.stringify(account)).not.toContain(TOKEN);
    const { stdout } = await plumbline(repo, ["rules", "explain", "r1"]);
    expect(stdout).toContain("it matches at line 1, but the change does not touch that");
    expect(stdout).toMatch(/unanswered: r1 at bad.ts:1: .*no model is named/);
  });

  test("takes a path from the current folder, and review's target flags", async () => {
    const repo = withRules([{ triggers: regex("x"), priority: "P0" }, { triggers: regex("x") }, { actions: ASK }], {
      "src/same.ts": "x\n",
    });
    repo.commit({ "src/a.ts": "x\n" });
    const host = { ...repo.host, cwd: `${repo.dir}/src` };
    const account = await explainTarget("a.ts", { kind: "commit", rev: "HEAD" }, {}, host);
    expect(account.explanations.slice(0, 3)).toMatchObject([
      { result: "fired" },
      { result: "fired", reason: "it is named in the finding of r1" },
      { result: "unanswered" },
    ]);
    expect((await explainTarget("same.ts", { kind: "branch" }, {}, host)).notices[0]).toContain("does not touch");
    await expect(explainTarget("gone.ts", { kind: "branch" }, {}, host)).rejects.toThrow(
      "neither a rule's id nor a file",
    );
  });
});

describe("backtest", () => {
  function history() {
    const repo = repository();
    const first = repo.commit({ "a.ts": `run(BAD, "${TOKEN}");\n` });
    const second = repo.commit({ "b.ts": "run(2);\nrun(3);\nrun(4);\n" });
    const rules = [
      { triggers: ast("run($$$)"), priority: "P0" },
      { triggers: regex("run"), mode: "shadow" },
      { triggers: regex("run"), actions: ASK },
      { actions: ASK },
    ];
    repo.write({ ".review-rules.yaml": rulesText(rules, { "built-in": { secret: "off" } }) });
    return { ...repo, first, second };
  }

  test("counts each rule's hits, samples several commits, and costs questions without asking", async () => {
    const [repo, model] = [history(), await wary()];
    const args = ["rules", "backtest", "r*", "--samples", "2", "--format", "json"];
    const { code, stdout } = await plumbline(repo, args, { env: model.env });
    const report = JSON.parse(stdout);
    expect(report.rules).toMatchObject([
      { hits: 4, commits: 2, samples: [{ commit: repo.second, quote: "run(2);" }, { commit: repo.first }] },
      { hits: 4 },
      { hits: 0, unasked: 4 },
      { kind: "checklist", hits: 0 },
    ]);
    expect([code, report.commits, report.cost.requests, model.requests]).toEqual([0, 3, 6, []]);
    expect(stdout).not.toContain(TOKEN);
  });

  test("tries a built-in rule that is off, only the last commits, and with --ask the model", async () => {
    const { host } = history();
    const hits = async (name, options) =>
      (await backtestRules([name], { commits: 9, samples: 1, ...options }, host)).rules[0].hits;
    expect(await hits("secret", {})).toBe(1);
    expect(await hits("r1", { commits: 1 })).toBe(3);
    expect(await hits("r1", { head: "HEAD~1" })).toBe(1);
    expect(await hits("r3", { ask: true, ...optionsOf(await wary()) })).toBe(1);
    await expect(hits("r3", { ask: true })).rejects.toThrow("--ask needs a model");
  });

  test("an old object that git cannot read loses no newer commit's results", async () => {
    const repo = history();
    const blob = repo.git("rev-parse", "HEAD:a.ts");
    repo.write({ [`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`]: null });
    const { code, stdout } = await plumbline(repo, ["rules", "backtest", "r1"]);
    expect(stdout).toMatch(/r1 +3 +0 +1\n.*Skipped\n {2}2 commits, the newest/s);
    expect(code).toBe(3);
  });

  test("a failed request makes it partial", async () => {
    const model = await modelEndpoint(() => raw(200, "nonsense"));
    const { code } = await plumbline(history(), [
      "rules",
      "backtest",
      "r3",
      "--ask",
      "--max-tokens",
      "1",
      ...model.args,
    ]);
    expect(code).toBe(3);
  });
});
