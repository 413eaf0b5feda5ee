import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUILT_IN } from "../../src/policy/built-in.ts";
import { policyFromText } from "../../src/policy/policy.ts";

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
