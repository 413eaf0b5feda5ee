import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { review } from "../../src/index.ts";
import { BUILT_IN } from "../../src/policy/built-in.ts";
import { translatedRule } from "../../src/policy/built-in-translations.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { repository } from "../support/repository.ts";

const page = readFileSync("docs/built-in-rules.md", "utf8");
const advisory = BUILT_IN.filter(({ written }) => !written.actions.some(({ type }) => type === "block"));

test.each(advisory.map((each) => [each.written.id, each]))(
  "%s needs no model, and is on by default only if its published figures earn it",
  (id, { pack, written }) => {
    const row = page.split("\n").find((line) => line.startsWith(`| \`${id.replace("builtin/", "")}\` |`));
    const [, , listedPack, priority, , , sampled, right] = row.split("|").map((cell) => cell.trim());
    expect([listedPack, priority]).toEqual([pack ?? "default", written.priority]);
    expect(Number(sampled) >= 10 && right / sampled >= 0.9).toBe(pack === null);
    expect(written.actions.map(({ type }) => type)).toEqual(["comment"]);
  },
);

test("the page's settings do what their comments say", async () => {
  const { rules } = await policyFromText(/^```yaml\n(.*?)^```/ms.exec(page)[1]);
  const named = (name) => rules.find(({ id }) => id === `builtin/${name}`);
  expect(["commented-out-code", "new-todo"].filter(named)).toEqual([]);
  expect(["breakpoint", "debug-output", "sql-from-strings", "query-in-loop"].every(named)).toBe(true);
  expect(named("focused-test").priority).toBe("P0");
  expect(named("unsafe-eval").shadow).toBe(true);
});

test.each(["zh-CN", "ja"])("every built-in rule is worded in %s, with the same variables", async (language) => {
  const { rules } = await policyFromText(
    `settings: { packs: [${[...new Set(BUILT_IN.flatMap(({ pack }) => pack ?? []))]}] }`,
  );
  const variables = (rule) => JSON.stringify(rule.actions).match(/\{\{\w+\}\}/g);
  expect(rules).toHaveLength(BUILT_IN.length);
  for (const rule of rules) {
    expect(translatedRule(rule, language).name).not.toBe(rule.name);
    expect(variables(translatedRule(rule, language))).toEqual(variables(rule));
  }

  const repo = repository({ "a.js": "" });
  repo.write({ "a.js": "debugger;\n" });
  const [english, translated] = await Promise.all(
    ["en", language].map((language) => review({ cwd: repo.dir, env: repo.env, language })),
  );
  expect(translated.suggestions).toMatchObject([
    { id: english.suggestions[0].id, detail: expect.stringMatching(/。$/) },
  ]);
});
