import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUILT_IN } from "../../src/policy/built-in.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { expectExamplesHold, rulesText } from "../support/rules.ts";

const read = (path) => readFileSync(path, "utf8");
const included = new Map([["rules/security.yaml", read("test/policy/fixtures/rules/security.yaml")]]);
const blocks = ["docs/rules.md", "docs/settings.md"].flatMap((page) =>
  [...read(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => [page, /id: (\S+)/.exec(text)?.[1], text]),
);

test.each(blocks)("%s: the example %s loads, and flags what it says", async (_page, _id, text) => {
  const { rules } = await policyFromText(text, { included });
  for (const rule of rules.filter(({ builtIn, triggers }) => !builtIn && triggers.length > 0)) {
    expect(rule.examples.flagged).not.toEqual([]);
    await expectExamplesHold(rule);
  }
  expect(rules.length).toBeGreaterThan(0);
});

test.each(BUILT_IN.map(({ written }) => written.id))("%s flags and allows its examples", async (id) => {
  const { rules } = await policyFromText(rulesText([], { "built-in": { [id]: "on" } }));
  const rule = rules.find((each) => each.id === id);
  expect(rule.examples.allowed).not.toEqual([]);
  // An example of a secret would itself be one. The trigger's own tests build theirs at run time.
  if (id !== "builtin/secret") expect(rule.examples.flagged).not.toEqual([]);
  await expectExamplesHold(rule);
});
