import { expect, it, vi } from "vitest";
import { parseSource } from "../../src/syntax/parse.ts";

// As on a machine where one pack is missing and another is built for a different system.
vi.mock("../../src/syntax/grammar-libraries.ts", async (original) => {
  const real = await original();
  const broken = { go: "/no/such/parser.so", ruby: import.meta.filename };
  return { ...real, libraryPathOf: (id) => broken[id] ?? real.libraryPathOf(id) };
});

it("reports a grammar that cannot load, and goes on with the others", async () => {
  await expect(parseSource("a.go", "package a")).rejects.toThrow(/The Go grammar cannot be loaded: .*parser\.so/);
  await expect(parseSource("a.rb", "x")).rejects.toMatchObject({ advice: expect.stringContaining("Install") });
  expect(await parseSource("a.py", "x")).not.toBeNull();
});
