import { expect, test } from "vitest";
import { plumbline, reviewJson } from "../support/cli.ts";
import { measured, modelEndpoint } from "../support/model-endpoint.ts";
import { repository } from "../support/repository.ts";
import { rulesText } from "../support/rules.ts";

const FILE = ".review-rules.yaml";
const triggers = [{ type: "ast-match", pattern: "eval($A)" }];

test.each([
  ["settings:\n  exlude: [docs]\n", `${FILE}:2: unknown key "exlude"`],
  [
    "rules:\n  - id: a\n    triggers:\n      - { type: regex, pattern: 'a(' }\n",
    `${FILE}:4: rule a: bad regular expression`,
  ],
])("bad rules exit 2 before any request: %j", async (rules, message) => {
  const model = await modelEndpoint(() => ({ findings: [] }));
  const repo = repository({ [FILE]: rules });
  repo.write({ "a.ts": "run();\n" });
  const { code, stderr } = await plumbline(repo, ["review", ...model.args]);
  expect([code, model.requests]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test("a change cannot weaken its own review", async () => {
  const repo = repository({ [FILE]: rulesText([{ triggers, actions: [{ type: "block" }] }]) });
  repo.commit({ [FILE]: "rules: []\n", "a.ts": "// @generated\neval(a); // plumbline-ignore r1: fine\n" });
  const { code, report } = await reviewJson(repo, ["--base", "main"]);
  expect([code, report.violations.length]).toEqual([1, 1]);
  expect(report.suppressions).toMatchObject([{ rule: "r1", honoured: false }]);
  expect(report.notices).toContainEqual(expect.stringContaining(`The change edits ${FILE}`));
});

test("a measured answer blocks by itself, and is not paid for again when the code moves", async () => {
  const yes = measured({ answer: "yes", confidence: 0.5, reason: "From the request." }, "answer", 0.98);
  const model = await modelEndpoint(({ purpose }) => (purpose === "rule" ? yes : { findings: [] }));
  const actions = [{ type: "llm-query", prompt: "Is {{A}} from a user?" }, { type: "block" }];
  const repo = repository({ [FILE]: rulesText([{ triggers, actions }]) });
  for (const [lead, line] of [
    ["", 2],
    ["let x;\n\n", 4],
  ]) {
    repo.write({ "a.ts": `${lead}function f(a) {\n  eval(a);\n}\n` });
    expect((await reviewJson(repo, model.args)).report.violations).toMatchObject([{ rule: "r1", line }]);
  }
  expect(model.requests.filter(({ purpose }) => purpose === "rule")).toHaveLength(1);
  expect((await reviewJson(repo)).code).toBe(3);
});
