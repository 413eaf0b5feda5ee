import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createMasker } from "../../src/checks/secrets/masker.ts";
import { answerSteps } from "../../src/core/question.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { SECOND_OPINION_SYSTEM } from "../../src/review/rules/match-prompt.ts";
import { ruleSteps } from "../../src/review/rules/steps.ts";
import { keptFromModel } from "../../src/review/selection.ts";
import { change, fileChange } from "../support/records.ts";
import { expectExamplesHold, rulesText, TOKEN } from "../support/rules.ts";

/** `reply` gives a model's value, a whole answer, or nothing for an outage. Without it, no model is named. */
async function run(rules, files, { reply, guarded = false, settings, readUrl, language = "en", failOn } = {}) {
  const policy = Array.isArray(rules) ? await policyFromText(rulesText(rules, settings)) : rules;
  const subject = { change: change([files].flat()), guarded };
  const modelFiles = subject.change.files.filter(
    (file) => !keptFromModel(file, { excluded: policy.excluded, guarded }),
  );
  const masker = createMasker(subject.change, {});
  const asked = [];
  const steps = ruleSteps({
    subject,
    policy,
    masker,
    modelFiles,
    contextTokens: reply ? 32_000 : null,
    readUrl,
    language,
    failOn,
  });
  const outcome = await answerSteps(steps, async (question) => {
    asked.push(question);
    const said = reply(question);
    if (!said) return { ok: false, reason: "The model is down." };
    expect(question.check(said.value ?? said)).toBeNull();
    return said.value ? { ok: true, ...said } : { ok: true, value: said, memo: question.memo };
  });
  return {
    ...outcome,
    asked,
    brief: outcome.drafts.map((each) => `${each.rule}:${each.line} ${each.priority}${each.blocks ? "!" : ""}`),
  };
}

const added = (text, path = "src/a.ts", extra = {}) => fileChange(path, null, text, extra);
const EVAL = [{ type: "ast-match", pattern: "eval($CODE)" }];
const BLOCK = { type: "block" };
const QUERY = { type: "llm-query", prompt: "Is {{CODE}} from a user?" };
const yes = (confidence = 0.99, more = {}) => ({ answer: "yes", confidence, reason: "It is.", ...more });
const no = { answer: "No", confidence: 0.9, reason: "" };
const isSecond = (question) => question.system === SECOND_OPINION_SYSTEM;

test("the design's example works as written", async () => {
  const read = (path) => readFileSync(`test/policy/fixtures/${path}`, "utf8");
  const policy = await policyFromText(read("review-rules.yaml"), {
    included: new Map([["rules/security.yaml", read("rules/security.yaml")]]),
  });
  const code = "package pay\n\nfunc Charge() {\n\thttp.Get(url)\n}\n";
  const { drafts, asked } = await run(
    policy,
    [added(code, "service/pay/pay.go"), added(code, "service/pay/pay_test.go")],
    { reply: () => yes() },
  );
  expect(drafts).toMatchObject([
    { rule: "http-through-gateway", path: "service/pay/pay.go", line: 4, priority: "P0", blocks: true },
  ]);
  expect(drafts[0].detail).toContain("so that `Charge` gets retries");
  expect(asked.map(({ model }) => model)).toEqual(["ollama/qwen2:7b", "ollama/qwen2:7b"]);
  for (const rule of policy.rules.slice(0, 2)) await expectExamplesHold(rule);
});

describe("which files rules see", () => {
  test("blocking rules see excluded and generated files, and others do not", async () => {
    const files = [
      added("eval(a)\n", "docs/a.ts"),
      added("eval(a)\n", "gen/a.ts", { marked: "generated" }),
      added("eval(a)\n", "vendor/a.ts"),
    ];
    const options = { settings: { exclude: "docs" } };
    expect((await run([{ triggers: EVAL }], files, options)).drafts).toEqual([]);
    expect((await run([{ triggers: EVAL, actions: [BLOCK] }], files, options)).drafts).toHaveLength(3);
  });

  test("a path rule sees the lock file that it names, and any rule an untracked note", async () => {
    const rules = [
      { triggers: [{ type: "path", pattern: "package-lock.json" }] },
      { triggers: [{ type: "regex", pattern: "TODO" }] },
    ];
    const { brief } = await run(rules, [
      added("TODO\n", "notes.txt", { untracked: true }),
      added("TODO\n", "package-lock.json"),
    ]);
    expect(brief).toEqual(["r2:1 P1", "r1:null P1"]);
  });

  test("a secret blocks, with advice to rotate it and no copy of it", async () => {
    const rules = [
      {
        priority: "P0",
        triggers: [{ type: "regex", pattern: String.raw`ghp_(\w{20})` }],
        mode: "shadow",
        actions: [{ type: "comment", content: "{{1}} {{match}}" }],
      },
    ];
    const { drafts } = await run(rules, added(`const token = "${TOKEN}";\n`));
    expect(drafts).toContainEqual(
      expect.objectContaining({
        rule: "builtin/secret",
        blocks: true,
        secret: true,
        detail: expect.stringContaining("Rotate"),
      }),
    );
    expect(JSON.stringify(drafts)).not.toContain(TOKEN.slice(4, 20));
  });

  test("a guarded change is told that its edit to the rules was not used", async () => {
    const file = added("rules: []\n", ".review-rules.yaml");
    expect((await run([], file, { guarded: true })).notices).toEqual([
      expect.stringContaining("The change edits .review-rules.yaml"),
    ]);
    expect((await run([], file)).notices).toEqual([]);
  });
});

describe("llm-query", () => {
  const blocking = [{ triggers: EVAL, actions: [{ ...QUERY, threshold: 0.9 }, BLOCK] }];
  const file = added("function f(a) {\n  eval(a);\n}\n");

  test.each([
    ["no", () => no, [], 1],
    ["two answers agree", () => yes(), ["r1:2 P1!"], 2],
    ["the second disagrees", (question) => (isSecond(question) ? no : yes()), ["r1:2 info"], 2],
    ["a stated confidence below the threshold", () => yes(80), ["r1:2 info"], 1],
    ["a measured yes", () => ({ value: yes(0.1), probability: 0.97 }), ["r1:2 P1!"], 1],
    ["a measured doubt", () => ({ value: yes(1), probability: 0.6 }), ["r1:2 info"], 1],
  ])("%s", async (_name, reply, brief, requests) => {
    const outcome = await run(blocking, file, { reply });
    expect([outcome.brief, outcome.asked.length, outcome.gaps]).toEqual([brief, requests, []]);
  });

  test("an unanswered question is a gap, unless the rule does not block and no model is named", async () => {
    const advice = [{ triggers: EVAL, actions: [QUERY] }];
    const counts = ({ gaps, notices, withheld, drafts }) => [
      gaps.length,
      notices.length,
      withheld.length,
      drafts.length,
    ];
    expect(counts(await run(blocking, file))).toEqual([1, 0, 1, 0]);
    expect(counts(await run(advice, file))).toEqual([0, 1, 1, 0]);
    expect(counts(await run(advice, file, { reply: () => null }))).toEqual([1, 0, 1, 0]);
    expect(counts(await run([{ ...blocking[0], mode: "shadow" }], file))).toEqual([0, 1, 1, 0]);
    expect(counts(await run(blocking, added("safe(a)\n")))).toEqual([0, 0, 0, 0]);
    const halfAnswered = await run(blocking, file, { reply: (question) => (isSecond(question) ? null : yes()) });
    expect([halfAnswered.brief, halfAnswered.gaps.length]).toEqual([["r1:2 P1"], 1]);
  });

  test("an excluded file never reaches the model", async () => {
    const { asked, gaps } = await run(blocking, file, { reply: () => yes(), settings: { exclude: "src" } });
    expect([asked, gaps]).toEqual([[], [expect.stringContaining("kept from the model")]]);
  });

  test("a question is masked, names the language, and is the same for shifted code", async () => {
    const ask = async (lead) =>
      (
        await run(blocking, added(`${lead}function f(a) {\n  const t = "${TOKEN}";\n  eval(a);\n}\n`), {
          reply: () => no,
          language: "ja",
        })
      ).asked[0];
    const [first, shifted] = [await ask(""), await ask("let x;\n\n\n")];
    expect(shifted.id).toBe(first.id);
    expect(first.prompt).toMatch(/function f.*>\s+eval\(a\).*Is a from a user\?.*(Japanese|ja)/s);
    expect(first.prompt).not.toContain(TOKEN);
  });

  test("choices and fields fill later actions", async () => {
    const query = { ...QUERY, choices: ["user", "constant"], flag: "user", fields: { origin: "where from" } };
    const actions = [
      query,
      { type: "comment", content: "{{answer}} via {{origin}}: {{reason}} \\{{kept}}" },
      { type: "suggest", replacement: "{{suggestion}}" },
    ];
    const reply = () => yes(0.9, { answer: "User", origin: "{{path}}", suggestion: "JSON.parse(a)" });
    const { drafts } = await run([{ triggers: EVAL, actions }], file, { reply });
    expect(drafts).toMatchObject([
      { detail: "user via {{path}}: It is. {{kept}}", suggestion: "  JSON.parse(a);", confidence: 0.9 },
    ]);
  });
});

describe("http-context", () => {
  const rules = [
    { triggers: EVAL, actions: [{ type: "http-context", url: "https://wiki.test/p/{{CODE}}" }, QUERY, BLOCK] },
  ];

  test("escapes captures, reads an address once, and masks what it read", async () => {
    const urls = [];
    const readUrl = async (url) => urls.push(url) && `The page. ${TOKEN}`;
    const { asked, gaps } = await run(rules, added('eval("a/../b?c");\neval("a/../b?c");\neval("..");\n'), {
      reply: () => no,
      readUrl,
    });
    expect(urls).toEqual(["https://wiki.test/p/a%2F..%2Fb%3Fc"]);
    expect(asked[0].prompt).toContain("The page. PLUMBLINE_MASKED_SECRET");
    expect(gaps).toEqual([expect.stringContaining('would hold ".."')]);
  });

  test("a rule that could not read does not block, and the review is partial", async () => {
    const { brief, gaps } = await run(rules, added("eval(a)\n"), {
      reply: () => yes(),
      readUrl: () => Promise.reject(new Error("Not listed")),
    });
    expect([brief, gaps]).toEqual([["r1:1 P1"], [expect.stringContaining("Not listed")]]);
  });
});

test("suggest keeps the rewrites that parse and hold no secret", async () => {
  const rules = [
    {
      triggers: [{ type: "regex", pattern: String.raw`old\((\w*)` }],
      actions: [{ type: "suggest", replacement: "next(1 + $1" }],
    },
  ];
  const { drafts } = await run(rules, added(`f("😀", old(a));\nold();\nold(b);\nold(c, "${TOKEN}");\n`), {
    settings: { "built-in": { secret: "off" } },
  });
  expect(drafts.map(({ suggestion }) => suggestion)).toEqual(['f("😀", next(1 + a));', null, "next(1 + b);", null]);
});

test("on one line the highest rule names the others, and no block is lost", async () => {
  const at = (priority, more = {}) => ({ priority, triggers: EVAL, ...more });
  const file = added("eval(a); eval(b);\n");
  expect((await run([at("P2"), at("P1"), at("info")], file)).drafts).toMatchObject([
    { rule: "r2", otherRules: ["r1", "r3"] },
  ]);
  expect((await run([at("P0"), at("P2", { actions: [BLOCK] })], file)).brief).toEqual(["r1:1 P0", "r2:1 P2!"]);
  const shadowed = await run([at("P0", { mode: "shadow", actions: [BLOCK] }), at("P1", { actions: [BLOCK] })], file);
  expect(shadowed.drafts).toMatchObject([
    { shadow: true, blocks: false },
    { shadow: false, blocks: true, otherRules: [] },
  ]);
});

describe("plumbline-ignore", () => {
  const blocking = { triggers: EVAL, actions: [BLOCK] };

  test("covers its own line, or the next when it stands alone, and needs a reason", async () => {
    const lines = [
      "eval(a); // plumbline-ignore r1: fixed input",
      "eval(b);",
      "/* plumbline-ignore x, r1：测试 */",
      "eval(c);",
      "eval(d); // plumbline-ignore r1",
    ];
    const { brief, suppressions, notices } = await run([blocking], added(`${lines.join("\n")}\n`));
    expect(brief).toEqual(["r1:2 P1!", "r1:5 P1!"]);
    expect(suppressions).toMatchObject([
      { line: 1, reason: "fixed input", honoured: true },
      { line: 3, reason: "测试" },
    ]);
    expect(notices).toEqual([expect.stringContaining('the id "x"'), expect.stringContaining("gives a reason")]);
  });

  test("a guarded change lifts a block only where the rule allows it", async () => {
    const comment = "// plumbline-ignore r1: trust me\n";
    const guarded = async (rule, before = null) => {
      const { drafts, suppressions } = await run([rule], fileChange("a.ts", before, `${comment}eval(a);\n`), {
        guarded: true,
      });
      return [drafts.length, suppressions.map(({ honoured }) => honoured)];
    };
    expect(await guarded(blocking)).toEqual([1, [false]]);
    expect(await guarded({ ...blocking, suppressible: true })).toEqual([0, [true]]);
    expect(await guarded({ triggers: EVAL })).toEqual([0, [true]]);
    expect(await guarded(blocking, `${comment}eval(old);\n`)).toEqual([0, []]);
  });

  test("speaks for removed code from where it stood", async () => {
    const rule = { triggers: [{ ...EVAL[0], watch: "removed" }] };
    expect(
      (await run([rule], fileChange("a.ts", "x;\neval(a);\n", "x;\n// plumbline-ignore r1: moved\n"))).drafts,
    ).toEqual([]);
  });
});

describe("checklist rules", () => {
  const ask = (prompt, more = []) => ({ scope: "src", actions: [{ type: "llm-query", prompt }, ...more] });
  const occurrence = (rule, line, quote) => ({
    rule,
    path: "src/a.ts",
    line,
    quote,
    reason: "Vague.",
    answer: "yes",
    confidence: 0.9,
    fields: [],
  });
  const files = [
    fileChange("src/a.ts", "fail('old');\n", "fail('old');\nfail('a');\nfail('b');\n"),
    added("fail('c');\n", "lib/b.ts"),
  ];

  test("share a request, and report every grounded occurrence", async () => {
    const occurrences = [
      occurrence("r1", 2, "fail('a');"),
      occurrence("r1", 2, "fail('b');"),
      occurrence("r2", 2, "invented();"),
      occurrence("r2", 1, "fail('old');"),
    ];
    const { brief, withheld, asked } = await run([ask("Vague?"), ask("Rude?")], files, {
      reply: () => ({ occurrences }),
    });
    expect(brief).toEqual(["r1:2 P1", "r1:3 P1"]);
    expect(withheld.map(({ reason }) => reason)).toEqual([
      "Its quote is not in the file",
      "The change does not touch this code",
    ]);
    expect(asked).toHaveLength(1);
    expect(asked[0].prompt).not.toContain("fail('c')");
  });

  test("block only with a second answer, and leave a gap when unasked", async () => {
    const rules = [ask("Vague?", [BLOCK])];
    const reply = (second) => (question) =>
      isSecond(question) ? second : { occurrences: [occurrence("r1", 2, "fail('a');")] };
    expect((await run(rules, files, { reply: reply(yes()) })).brief).toEqual(["r1:2 P1!"]);
    expect((await run(rules, files, { reply: reply(no) })).brief).toEqual(["r1:2 info"]);
    expect((await run(rules, files)).gaps).toEqual([
      "Blocking rule r1 has no answer to its question for src/a.ts: no model is named.",
    ]);
    expect((await run(rules, files, { reply: () => null })).gaps).toEqual([
      expect.stringContaining("The model is down"),
    ]);
  });
});

describe("a file that is too large to parse", () => {
  const large = added(`eval(a);\n${"// padding\n".repeat(300_000)}`);

  test("is a gap for a blocking rule that needs its tree, and a notice for another", async () => {
    const { brief, gaps, notices } = await run(
      [{ triggers: EVAL, actions: [{ type: "block" }] }, { triggers: [{ type: "metric", metric: "nesting", max: 1 }] }],
      [large, added("eval(b);\n", "src/b.ts")],
    );
    expect(brief).toEqual(["r1:1 P1!"]);
    expect(gaps).toEqual(["Blocking rule r1 did not run for src/a.ts: a file of more than 3 MB is not parsed."]);
    expect(notices).toEqual([expect.stringMatching(/^Rule r2 did not run for src\/a.ts/)]);
  });

  test("is still searched as text, and leaves no gap for a pattern whose words it lacks", async () => {
    const rules = [
      { triggers: [{ type: "regex", pattern: "eval" }] },
      { triggers: [{ type: "ast-match", pattern: "exec($$$)" }], actions: [{ type: "block" }] },
    ];
    expect(await run(rules, large)).toMatchObject({ brief: ["r1:1 P1"], gaps: [], notices: [] });
  });
});

describe("a rule that blocks through failOn", () => {
  const code = added("eval(a);\n");

  test("is not lifted by the change's own suppression", async () => {
    const file = added("eval(a); // plumbline-ignore r1: trust me\n");
    const under = (failOn) => run([{ triggers: EVAL }], file, { guarded: true, failOn });
    expect(await under("P1")).toMatchObject({ brief: ["r1:1 P1"], suppressions: [{ honoured: false }] });
    expect(await under("P0")).toMatchObject({ brief: [], suppressions: [{ honoured: true }] });
  });

  test("leaves a gap when its question goes unasked", async () => {
    expect((await run([{ triggers: EVAL, actions: [QUERY] }], code, { failOn: "P1" })).gaps).toHaveLength(1);
  });

  test("needs a second answer", async () => {
    const reply = (question) => (isSecond(question) ? no : yes());
    const { brief } = await run([{ triggers: EVAL, actions: [QUERY] }], code, { reply, failOn: "P1" });
    expect(brief).toEqual(["r1:1 info"]);
  });
});

describe("a loosely worded answer to a blocking checklist rule", () => {
  const rule = { name: "No eval", actions: [{ type: "llm-query", prompt: "Is code evaluated?" }, BLOCK] };
  const said = (extra) => ({
    occurrences: [{ rule: "r1", path: "a.ts", line: 1, quote: "eval(a)", ...yes(), ...extra }],
  });
  const answered = (extra) =>
    run([rule], added("eval(a);\n"), { reply: (question) => (isSecond(question) ? yes() : said(extra)) });

  test.each(["R1", "No eval", "Rule r1: No eval"])("may call it %j", async (name) => {
    expect((await answered({ rule: name })).brief).toEqual(["r1:1 P1!"]);
  });

  test("is refused if it names no rule", async () => {
    const { asked } = await answered({});
    expect(asked[0].check(said({ rule: "evaluation" }))).toContain("one of: r1");
  });

  test.each([{ quote: "eval(...)" }, { path: "ghost.ts" }])(
    "leaves a gap if it cannot be placed: %j",
    async (extra) => {
      expect(await answered(extra)).toMatchObject({ brief: [], gaps: [expect.stringContaining("cannot be placed")] });
    },
  );

  test.each(["eval(a)", "eval(b)"])("has a secret masked that its author read elsewhere (%s)", async (quote) => {
    const { drafts, withheld } = await answered({ quote, reason: `It runs ${TOKEN}.` });
    expect([...drafts, ...withheld]).toMatchObject([{ detail: "It runs PLUMBLINE_MASKED_SECRET." }]);
  });
});

test("a rewrite is not offered where it would write back a byte that was not decoded", async () => {
  const rule = { triggers: EVAL, actions: [{ type: "suggest", replacement: "parse($CODE)" }] };
  expect((await run([rule], added("eval(a); // caf\uFFFD\n"))).drafts).toMatchObject([{ suggestion: null }]);
});
