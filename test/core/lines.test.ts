import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, mapLine, mergeRanges, textOf, touches } from "../../src/core/lines.ts";
import { fileChange } from "../support/records.ts";

const text = fc.array(fc.constantFrom("a", "b", "c", "", "d\u2028e")).map((lines) => [...lines, ""].join("\n"));

test("the old text is rebuilt from the new one and the edits", async () => {
  await fc.assert(
    fc.property(text, text, (before, after) => {
      expect(textOf(fileChange("f", before, after), "old")).toBe(before);
    }),
  );
});

test("an unchanged line maps to the same text and back, and a changed one to nothing", async () => {
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const file = fileChange("f", before, after);
      linesOf(after).forEach((content, index) => {
        const line = index + 1;
        const old = mapLine(file.edits, "new", line);
        expect(old === null).toBe(touches(file, "new", { line, endLine: line }));
        if (old === null) return;
        expect(linesOf(before)[old - 1]).toBe(content);
        expect(mapLine(file.edits, "old", old)).toBe(line);
      });
    }),
  );
});

test("a deletion touches the range around it, and not its neighbours", () => {
  const file = fileChange("f", "a\nb\nc\n", "a\nc\n");
  expect(touches(file, "new", { line: 1, endLine: 2 })).toBe(true);
  expect(touches(file, "new", { line: 1, endLine: 1 })).toBe(false);
  expect(touches(file, "new", { line: 2, endLine: 2 })).toBe(false);
});

test("ranges merge across a small gap only", () => {
  const range = (line, endLine) => ({ line, endLine });
  expect(mergeRanges([range(9, 9), range(1, 2), range(4, 5)], 1)).toEqual([range(1, 5), range(9, 9)]);
});
