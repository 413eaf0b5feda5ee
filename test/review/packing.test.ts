import * as fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf, printPiece } from "../../src/review/listing.ts";
import { pack } from "../../src/review/packing.ts";
import { fileChange } from "../support/records.ts";

const piece = (path, tokens) => ({ file: { path }, rows: [], tokens });
const pathsOf = (batches) => batches.map((batch) => batch.map(({ file }) => file.path).join(" "));

test("every piece is in exactly one request, and no request of several pieces is too large", async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(3), fc.integer({ min: 1, max: 120 })), { maxLength: 60, size: "max" }),
      (sizes) => {
        const pieces = sizes.map(([folder, tokens], index) => piece(`m${folder}/f${index}.ts`, tokens));
        const links = pieces
          .slice(1)
          .map((each, index) => ({ a: each.file.path, b: pieces[index >> 1].file.path, weight: index % 3 }));
        const batches = pack(pieces, 100, links);
        expect(
          batches
            .flat()
            .map(({ file }) => file.path)
            .sort(),
        ).toEqual(pieces.map(({ file }) => file.path).sort());
        for (const batch of batches.filter(({ length }) => length > 1)) {
          expect(batch.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThanOrEqual(100);
        }
      },
    ),
  );
});

test("linked files share a request across folders", () => {
  const pieces = [piece("api/a.ts", 50), piece("api/b.ts", 50), piece("web/c.ts", 50), piece("web/d.ts", 50)];
  expect(pathsOf(pack(pieces, 100, [{ a: "api/a.ts", b: "web/d.ts", weight: 1 }]))).toContain("api/a.ts web/d.ts");
});

test("a file that grows leaves most requests as they were", () => {
  const pieces = Array.from({ length: 200 }, (_, index) => piece(`src/f${String(index).padStart(3, "0")}.ts`, 20));
  const before = pathsOf(pack(pieces, 100));
  const after = pathsOf(pack([piece("src/f000.ts", 90), ...pieces.slice(1)], 100));
  expect(after.filter((batch) => !before.includes(batch)).length).toBeLessThanOrEqual(3);
});

test("a listing numbers added lines in the new file and removed lines in the old", async () => {
  const [only] = await piecesOf(fileChange("q.sql", "a\n-- note\nb\n", "new\na\n++ tally\nb\n"), 1000);
  expect(printPiece(only)).toBe("### q.sql (modified)\n+1 new\n2 a\n-2 -- note\n+3 ++ tally\n4 b");
});

test("a long file is split so that each changed line is in exactly one piece", async () => {
  const text = Array.from({ length: 900 }, (_, index) => `value_${index} = compute(${index})\n`).join("");
  const pieces = await piecesOf(fileChange("long.txt", null, text), 1000);
  expect(pieces.flatMap(({ rows }) => rows.filter(({ sign }) => sign === "+").map(({ line }) => line))).toEqual(
    Array.from({ length: 900 }, (_, index) => index + 1),
  );
  expect(Math.max(...pieces.map(({ tokens }) => tokens))).toBeLessThanOrEqual(1050);
});
