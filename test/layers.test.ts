import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { repository } from "./support/repository.ts";

const check = (files) =>
  spawnSync(process.execPath, ["scripts/layers.mjs", repository(files).dir], { encoding: "utf8" });

test("imports that go down pass", () => {
  expect(check({ "app/a.ts": 'import "../adapters/git.ts"; import "../core/b.ts";' }).status).toBe(0);
});

test.each([
  ["core/a.ts", 'import type { A } from "../review/b.ts";', "review is not in a row below it"],
  ["review/a.ts", 'export * from "../publish/b.ts";', "publish is not in a row below it"],
  ["cli/a.ts", 'await import("../adapters/git.ts");', "only app/ imports adapters/"],
  ["core/a.ts", 'import { readFile } from "node:fs/promises";', "it does no I/O"],
  ["utils/a.ts", "", "utils has no row"],
  ["README.md", "", "has no source files"],
])("%s with `%s` fails", (path, source, message) => {
  const { status, stdout } = check({ [path]: source });
  expect(stdout).toContain(message);
  expect(status).toBe(1);
});
