import { expect, test } from "vitest";
import { PlumblineError, render, review } from "../../src/index.ts";
import { repository } from "../support/repository.ts";

test.each([
  [{ base: "main" }, /"base"/],
  [{ failOn: "p1" }, /"P1"[\s\S]*failOn/],
  [{ target: "staged" }, /target/],
  [{ target: { kind: "range" } }, /target\.base/],
])("review() refuses %j, and names the option", async (options, named) => {
  const { dir, env } = repository();
  const error = await review({ cwd: dir, env, ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(PlumblineError);
  expect(error.message).toMatch(named);
});

test("render() needs no options, and lists the formats for an unknown one", async () => {
  const { dir, env } = repository({ "a.txt": "a\n" });
  const result = await review({ cwd: dir, env, target: { kind: "paths", paths: ["a.txt"] }, failOn: undefined });
  expect(await render(result, "text")).toContain("\nPass on rules only: no findings");
  await expect(render(result, "html")).rejects.toMatchObject({ advice: expect.stringContaining("markdown") });
});
