// After editing a file under rules/ or a schema, run: npx vitest run test/policy/generated.test.ts -u
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readRulesFiles, rulesJsonSchema } from "../../src/policy/rules-file.ts";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

test("the built-in rules match the files under rules/", async () => {
  const paths = readdirSync("rules", { recursive: true, encoding: "utf8" })
    .map((path) => `rules/${path.replaceAll("\\", "/")}`)
    .filter((path) => path.endsWith(".yaml"))
    .sort();
  const builtIn = [];
  for (const path of paths) {
    const { rules } = await readRulesFiles({ path, text: readFileSync(path, "utf8") }, async () => null);
    // rules/packs/NAME.yaml and rules/packs/NAME/*.yaml are opt-in; every other file is on by default.
    const pack = /^rules\/packs\/([^/.]+)/.exec(path)?.[1] ?? null;
    builtIn.push(...rules.map(({ place, written }) => ({ pack, place, written })));
  }
  const ids = builtIn.map(({ written }) => written.id);
  expect(ids.filter((id, index) => !id.startsWith("builtin/") || ids.indexOf(id) !== index)).toEqual([]);
  await expect(json(builtIn)).toMatchFileSnapshot("../../src/policy/built-in.generated.json");
});

test("the JSON Schema matches the rules' own", async () => {
  await expect(json(rulesJsonSchema())).toMatchFileSnapshot("../../schemas/rules.schema.json");
});
