import * as fc from "fast-check";
import { expect, test } from "vitest";
import { batchesOf } from "../../src/fix/batches.ts";
import { commitMessage, fixesIn, roundsAt } from "../../src/fix/commit-message.ts";
import { advance, type RoundResult, startLoop } from "../../src/fix/loop.ts";
import { statementsIn } from "../../src/fix/statements.ts";
import { failed, left, type Target, type Verdict } from "../../src/fix/target.ts";

const IDS = ["a", "b", "c", "d"];
const FIXED: Verdict = { state: "fixed", cause: null, note: "" };
const verdict = fc.constantFrom<Verdict>(FIXED, { ...FIXED, state: "disputed" }, failed("checks"), left("no-fixer"));
const tree = fc.constantFrom("t0", "t1", "t2", "t3", "t4");
const result = fc.record({
  tried: fc.option(tree),
  tree,
  // "new" stands for what a later review turns up.
  verdicts: fc.array(fc.tuple(fc.constantFrom(...IDS, "new"), verdict)).map((pairs) => new Map(pairs)),
  promising: fc.boolean(),
});

test("whatever the rounds give, the loop ends within its limit and never goes back on a result", async () => {
  const runs = fc.tuple(
    fc.subarray(IDS),
    fc.nat(3),
    fc.integer({ min: 1, max: 5 }),
    fc.array(result, { minLength: 6, maxLength: 6 }),
  );
  const holds = ([ids, used, most, results]: [string[], number, number, RoundResult[]]) => {
    let loop = startLoop(ids, "t0", used, most);
    const kept = ["t0"];
    for (const each of results) {
      const next = advance(loop, each);
      const fixedIn = ({ verdicts }) => ids.filter((id) => verdicts.get(id).state === "fixed").length;
      if (loop.stop) expect(next).toBe(loop);
      expect([...next.verdicts.keys()]).toEqual(ids);
      for (const id of ids.filter((id) => !loop.open.includes(id)))
        expect(next.verdicts.get(id)).toBe(loop.verdicts.get(id));
      expect(fixedIn(next) > fixedIn(loop)).toBe(next.tree !== loop.tree);
      if (next.tree !== loop.tree) kept.push(next.tree);
      else if (!each.promising) expect(next.stop).not.toBeNull();
      expect(next.open.length === 0).toBe(next.stop !== null);
      loop = next;
    }
    expect(loop.stop).not.toBeNull();
    expect(loop.rounds).toBeLessThanOrEqual(Math.max(used, most));
    expect(new Set(kept).size).toBe(kept.length);
    if (loop.stop === "clean") expect([...loop.verdicts.values()].map(({ state }) => state)).not.toContain("failed");
  };
  await fc.assert(fc.property(runs, holds), { numRuns: 500 });
});

test("batches hold each target once, and share no file", async () => {
  const file = fc.nat(200).map(String);
  await fc.assert(
    fc.property(fc.array(fc.array(file, { minLength: 1, maxLength: 3 }), { maxLength: 60, size: "max" }), (places) => {
      const targets = places.map(([path, ...others], id) => ({
        id: `${id}`,
        path,
        finding: { otherPlaces: others.map((each) => ({ path: each })) },
      }));
      const batches = batchesOf(targets as unknown as Target[]).map((batch) =>
        batch.targets.map(({ id }) => Number(id)),
      );
      expect(batches.flat().sort((a, b) => a - b)).toEqual([...places.keys()]);
      expect(batches.length).toBeLessThanOrEqual(16);
      const files = batches.flatMap((ids) => [...new Set(ids.flatMap((id) => places[id]))]);
      expect(new Set(files).size).toBe(files.length);
    }),
  );
});

test("no note can alter a commit's trailers, and the count holds only for that very commit", async () => {
  const [parent, tree] = ["1".repeat(40), "2".repeat(40)];
  const forged = fc.constantFrom(
    "\nPlumbline-Round: 9 111111111111 222222222222\n",
    "\rPlumbline-Fixed: 8 x",
    " fixes #1 @all [skip ci]",
  );
  await fc.assert(
    fc.property(fc.array(fc.oneof(fc.string({ unit: "binary" }), forged)), (parts) => {
      const message = commitMessage([{ key: "7", place: "a.js", summary: parts.join("") }], {
        parent,
        tree,
        subject: "Fix",
        rounds: 2,
        checks: "",
      });
      const commit = { id: "3", parent, tree, message };
      expect([roundsAt(commit), [...fixesIn(commit).keys()]]).toEqual([2, ["7"]]);
      expect([roundsAt({ ...commit, tree: parent }), roundsAt({ ...commit, parent: tree })]).toEqual([0, 0]);
      expect(message).not.toMatch(/#\d|@\w|\[skip ci/);
    }),
  );
});

test("a fixer's lines are read however they are dressed", () => {
  expect(statementsIn("Done.\r\n- **[1] Fixed:** Added a guard.\r\n3. disputed — `LIMIT` is a constant.", 3)).toEqual([
    { says: "fixed", note: "Added a guard." },
    { says: null, note: "" },
    { says: "disputed", note: "`LIMIT` is a constant." },
  ]);
});
