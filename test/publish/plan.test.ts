import { structuredPatch } from "diff";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anchorOf } from "../../src/publish/anchor.ts";
import { commandIn } from "../../src/publish/command.ts";
import { planPosting } from "../../src/publish/plan.ts";
import { keyOf, recordOf } from "../../src/publish/record.ts";
import { summaryText } from "../../src/publish/summary-text.ts";
import { reportedIn } from "../../src/report/findings.ts";
import { change, fileChange, finding, review } from "../support/records.ts";

const GITHUB = { filePages: "blob", ranges: true, suggestions: "range", resolve: true, maxBody: 65_536 };
const LEDGER = { listed: [], fixed: 0, rulings: {}, sole: null, upheld: [] };
const [FIRST, SECOND] = ["1".repeat(40), "2".repeat(40)];
const PATH = "src/cart.ts";
const numbered = (count, name = "line") => Array.from({ length: count }, (_, n) => `${name}${n + 1}();`);
const text = (lines) => lines.map((line) => `${line}\n`).join("");
const at = (line, extra = {}) => finding({ id: `id${line}`, line, endLine: line, ...extra });

function situation(file, findings, { head = FIRST, earlier = [], diffs = new Map(), ...rest } = {}) {
  const { capabilities = GITHUB, ledger = LEDGER, status = "reviewed", ...fields } = rest;
  const report = review({
    model: "m",
    violations: findings.filter((f) => f.blocks),
    suggestions: findings.filter((f) => !f.blocks),
    files: [{ path: file.path, oldPath: file.oldPath, status, reason: null }],
    ...fields,
  });
  const diff = change([file], { base: report.change.base });
  const current = reportedIn(report).map((f) => ({ finding: f, record: recordOf(f, report, diff, head) }));
  const history = { ledger, earlier, unclear: null };
  return { review: report, current, change: diff, head, history, diffs, capabilities, instance: "default" };
}

/** The plan for a second head, after the first one's findings were posted. The pull request adds the file. */
function afterPush([before, posted], [after, findings], options = {}) {
  const { gone = false, path = PATH, each = () => ({}), ...rest } = options;
  const earlier = planPosting(situation(fileChange(PATH, null, text(before)), posted)).map(({ record, create }, n) => {
    const comment = { id: record.id, body: create?.body ?? "" };
    const home = { comment, thread: { resolved: false, comments: [comment] } };
    return { record, home, dismissal: null, answered: false, ...each(n) };
  });
  const step = fileChange(path, text(before), text(after), { oldPath: path === PATH ? null : PATH });
  const diffs = new Map(gone ? [] : [[FIRST, [{ ...step, reworks: () => false }]]]);
  const ledger = { ...LEDGER, upheld: rest.upheld ? earlier.map(({ record }) => keyOf(record)) : [] };
  const now = findings.map((f) => ({ ...f, path }));
  const plan = planPosting(
    situation(fileChange(path, null, text(after)), now, { head: SECOND, earlier, diffs, ledger, ...rest }),
  );
  return plan.map(({ state, home, create, edit }) =>
    [state, home?.comment.id, create && "create", edit && "edit", edit?.resolve && "resolve"].filter(Boolean).join(" "),
  );
}

describe("anchors", () => {
  const base = numbered(100);
  const file = fileChange(PATH, text(base), text(base.with(2, "a").with(42, "b")));
  const comment = (extra, capabilities) => planPosting(situation(file, [at(3, extra)], { capabilities }))[0].create;

  test("a line outside the diff goes to the summary", () => {
    expect(comment({ line: 90, endLine: 90 })).toBeUndefined();
    expect(comment({ line: 46, endLine: 46 })).toMatchObject({ line: 46, side: "new" });
    expect(comment({ side: "old" })).toMatchObject({ line: 3, side: "old" });
    expect(comment({ side: "old", line: 4, endLine: 4 })).toBeUndefined();
  });

  test("a range over two hunks keeps to one, and loses its one-click suggestion", () => {
    const clamped = comment({ line: 5, endLine: 44, suggestion: "x" });
    expect(clamped).toMatchObject({ line: 40, endLine: 44 });
    expect(clamped.body).toContain("```diff");
  });

  test.each([
    ["range", "fix();", "```suggestion\nfix();\n```"],
    ["offset", "fix();", "```suggestion:-1+0\nfix();\n```"],
    ["none", "fix();", "\n+fix();\n```"],
    ["range", "", "```suggestion\n```"],
    ["range", "```js\nx\n```", "````suggestion\n```js\nx\n```\n````"],
    ["offset", "/close", "\n+/close\n```"],
  ])("suggestion for %s of %j", (suggestions, suggestion, expected) => {
    expect(comment({ endLine: 4, suggestion }, { ...GITHUB, suggestions }).body).toContain(expected);
  });

  test("an anchor is inside the finding and inside one hunk of a real diff", async () => {
    const edits = fc.array(fc.tuple(fc.nat(39), fc.nat(3), fc.nat(3)), { maxLength: 5 });
    await fc.assert(
      fc.property(edits, fc.nat(45), fc.nat(20), fc.constantFrom("new", "old"), (splices, start, extent, side) => {
        const after = splices.reduce(
          (ls, [i, cut, add], n) => ls.toSpliced(i, cut, ...numbered(add, `n${n}_`)),
          numbered(40),
        );
        const [a, b] = [text(numbered(40)), text(after)];
        const place = { path: PATH, side, line: start + 1, endLine: start + 1 + extent };
        const anchor = anchorOf(place, fileChange(PATH, a, b), GITHUB);
        const hunks = structuredPatch("", "", a, b, "", "", { context: 3 }).hunks.map((hunk) => ({
          line: hunk[`${side}Start`],
          endLine: hunk[`${side}Start`] + hunk[`${side}Lines`] - 1,
        }));
        if (anchor === null) {
          const shown = hunks.some((h) => h.line <= place.endLine && place.line <= h.endLine);
          return side === "old" || !shown;
        }
        const within = (outer) => outer.line <= anchor.line && anchor.endLine <= outer.endLine;
        return anchor.line <= anchor.endLine && within(place) && hunks.some(within);
      }),
      { numRuns: 400 },
    );
  });
});

describe.each([
  ["through the diff", false],
  ["by digest, once the old head is gone", true],
])("earlier comments are followed %s", (_, gone) => {
  const code = numbered(20);
  const first = [code, [at(5), at(15)]];
  const dismissed = { gone, each: (n) => (n === 0 ? { dismissal: { by: "ann", reason: "fine" } } : {}) };

  test("no shift, rename or rewording repeats a comment", async () => {
    const inserts = fc.array(fc.nat(20), { maxLength: 8 });
    await fc.assert(
      fc.property(inserts, fc.constantFrom(PATH, "src/basket.ts"), (places, path) => {
        const after = places.reduce((lines, index, n) => lines.toSpliced(index, 0, `added${n}();`), code);
        const again = ["line5();", "line15();"].map((l) => at(after.indexOf(l) + 1, { id: l, title: "In new words" }));
        expect(afterPush(first, [after, again], { gone, path })).toEqual(["open id5", "open id15"]);
      }),
    );
  });

  test("a thread is resolved only if its code changed, was reviewed again, and nobody replied", () => {
    const fixed = [code.with(4, "better();"), [at(15)]];
    expect(afterPush(first, fixed, { gone })[1]).toBe("fixed id5 edit resolve");
    expect(afterPush(first, [code, [at(15)]], { gone })[1]).toBe("open id5");
    expect(afterPush(first, [code.with(4, "    line5();"), [at(15)]], { gone })[1]).toBe("open id5");
    expect(afterPush(first, fixed, { gone, status: "rules-only" })[1]).toBe("open id5");
    expect(afterPush(first, fixed, { gone, each: () => ({ answered: true }) })[1]).toBe("fixed id5");
    expect(afterPush(first, fixed, { gone, capabilities: { ...GITHUB, resolve: false } })[1]).toBe("fixed id5 edit");
  });

  test("a finding that survives an edit of its code keeps its thread", () => {
    const edited = [code.with(4, "stillWrong();"), [at(5, { id: "other" }), at(15)]];
    expect(afterPush(first, edited, { gone })).toEqual(["open id5 edit", "open id15"]);
  });

  test("when the first of two equal lines is fixed, the second does not take its thread", () => {
    const twins = code.with(4, "eval(x);").with(14, "eval(x);");
    const plan = afterPush([twins, [at(5), at(15)]], [twins.with(4, "parse(x);"), [at(15, { id: "id5" })]], { gone });
    expect(plan).toEqual(["open id15", "fixed id5 edit resolve"]);
  });

  test("a dismissal holds until its code changes, and lifts no block that came later", () => {
    expect(afterPush(first, [["top();", ...code], [at(6, { id: "reworded" })]], dismissed)[0]).toBe("dismissed id5");
    expect(afterPush(first, [code.with(4, "changed();"), [at(5)]], dismissed)[0]).toBe("open create");
    expect(afterPush(first, [code, [at(5, { blocks: true })]], dismissed)[0]).toBe("open create");
  });

  test("resolving a thread after fixing its code is a fix", () => {
    const resolved = { gone, each: () => ({ dismissal: { by: "ann", reason: null } }) };
    const fixed = [code.with(4, "better();"), []];
    expect(afterPush(first, fixed, resolved)[0]).toMatch(/^fixed id5/);
    expect(afterPush(first, fixed, { ...resolved, upheld: true })[0]).toBe("dismissed id5");
  });

  test("another rule on the same line is another finding", () => {
    expect(afterPush(first, [code, [at(5, { id: "x", rule: "no-eval" })]], dismissed)[0]).toBe("open create");
  });
});

test("a model may quote the next line of the same defect, but a dismissal does not reach new code beside it", () => {
  const code = numbered(20);
  const each = () => ({ dismissal: { by: "ann", reason: "fine" } });
  expect(afterPush([code, [at(5)]], [code, [at(6)]], { each })).toEqual(["dismissed id5"]);
  expect(afterPush([code, [at(5)]], [code.with(5, "worse();"), [at(6)]], { each })[0]).toBe("open create");
});

test("500 long findings make 25 comments and a summary that fits", () => {
  const long = { title: "标题".repeat(100), detail: "A long reason. ".repeat(100), blocks: true };
  const findings = Array.from({ length: 500 }, (_, n) => at(n + 1, long));
  const big = situation(fileChange(PATH, null, text(numbered(500))), findings);
  const plan = planPosting(big);
  const links = { pullRequest: { forge: "github", url: "https://h.test/o/r/pull/1" }, report: "https://ci.test/1" };
  const summary = summaryText(plan, big, links);
  expect(plan.filter(({ create }) => create)).toHaveLength(25);
  expect(summary.length).toBeLessThan(65_536);
  expect(summary).toMatch(/^<!-- plumbline:v1:default:summary \S+ -->\n\n### ❌ Changes needed: 500 blocking/);
  expect(summary).toContain("[see the full report](https://ci.test/1)");
  expect(summary).toContain(`https://h.test/o/r/blob/${FIRST}/src/cart.ts#L1`);
});

test.each([
  ["@plumbline dismiss test data", { verb: "dismiss", argument: "test data" }],
  ["Thanks.\r\n\r\n@Plumbline Dismiss: 误报\r\n", { verb: "dismiss", argument: "误报" }],
  ["@acme-review review", { verb: "review", argument: "" }],
  ["> @plumbline dismiss quoted", null],
  ["```\n@plumbline dismiss code\n```", null],
  ["<!--\n@plumbline dismiss hidden\n-->", null],
  ["Should I say @plumbline dismiss here?", null],
  ["@someone dismiss it", null],
])("command in %j", (body, expected) => {
  expect(commandIn(body, { login: "acme-review[bot]" })).toEqual(expected);
});
