import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCases } from "../../src/calibrate/eval/cases.ts";
import { pair } from "../../src/calibrate/eval/pairing.ts";
import { plumbline } from "../support/cli.ts";
import { modelEndpoint } from "../support/model-endpoint.ts";
import { finding } from "../support/records.ts";
import { repository } from "../support/repository.ts";
import { rulesText, TOKEN } from "../support/rules.ts";

const jsonLines = (...cases) => cases.map((each) => `${JSON.stringify(each)}\n`).join("");
const labelsOf = (...labels) => parseCases(jsonLines({ id: "a", patch: "p", labels }), "cases")[0].labels;
const at = (from, extra = {}) => ({ path: "src/cart.ts", from, ...extra });
const on = (line, extra = {}) => finding({ line, endLine: line, ...extra });
const results = (items) => items.map(({ result }) => result);
const flagging = (pattern) => rulesText([{ triggers: [{ type: "regex", pattern }] }]);

async function evalJson(place, args) {
  const result = await plumbline(place, ["eval", ...args, "--format", "json"]);
  return { ...result, run: JSON.parse(result.stdout) };
}

describe("reading cases", () => {
  test("descriptive fields may be anything, and places are normalised", () => {
    const label = { path: "./a.go", from: "9", to: 4, side: "LEFT", category: 3, context: null, text: "x" };
    const text = jsonLines({ id: 7, title: null, files: 3, repo: "o/n", base: "a", head: "b", labels: [label] });
    expect(parseCases(`\n${text.replace("\n", "\r\n")}`, "cases")).toMatchObject([
      { id: "7", labels: [{ path: "a.go", from: 4, to: 9, side: "old", severity: null }] },
    ]);
  });

  test.each([
    ["[\n", "cases:1: not valid JSON"],
    ["\n", "holds no cases"],
    [jsonLines({ id: "a", patch: "p" }), "give [] for a clean change"],
    [jsonLines({ id: "a", base: "b", labels: [] }), "needs exactly one of"],
    [jsonLines({ id: "a", patch: "p", labels: [{ path: "a" }] }), "labels.0: needs `text`"],
    [jsonLines({ id: "a", patch: "p", labels: [at(1, { side: "up" })] }), "labels.0.side"],
    [jsonLines(...Array(2).fill({ id: "a", patch: "p", labels: [] })), 'cases:2: the id "a" is also on line 1'],
  ])("refuses %j", (text, cause) => {
    expect(() => parseCases(text, "cases")).toThrow(cause);
  });
});

describe("pairing", () => {
  test("a place matches within three lines, on its own side and file, or by another place of the finding", async () => {
    const labels = labelsOf(at(10, { to: 12 }), at(30), at(50, { side: "old" }), at(70));
    const elsewhere = on(1, { path: "b.ts", otherPlaces: [{ path: "src/cart.ts", line: 70 }] });
    const paired = await pair(labels, [on(15), on(11), on(34), on(50), elsewhere], null);
    expect(results(paired.labels)).toEqual(["found", "missed", "missed", "found"]);
    expect(results(paired.findings)).toEqual(["matched", "duplicate", "false-alarm", "false-alarm", "matched"]);
  });

  test("a finding finds one label at most, and the findings' order changes no count", async () => {
    const lines = fc.array(fc.integer({ min: 1, max: 25 }), { maxLength: 8 });
    await fc.assert(
      fc.property(lines, lines, async (marked, reported) => {
        const labels = labelsOf(...marked.map((line) => at(line)));
        const counts = async (order) => {
          const paired = await pair(
            labels,
            order.map((line) => on(line)),
            null,
          );
          return [...results(paired.labels), ...results(paired.findings)].sort();
        };
        const all = await counts(reported);
        expect(all.filter((each) => each === "found").length).toBe(all.filter((each) => each === "matched").length);
        expect(await counts(reported.toReversed())).toEqual(all);
      }),
    );
  });

  test("a label with no lines is unscored with no judge or no answer, and so are findings that may be it", async () => {
    const labels = labelsOf({ text: "Wrong total" }, at(2));
    for (const judge of [null, { ask: async () => ({ ok: false, reason: "Down." }) }]) {
      const paired = await pair(labels, [on(2), on(40)], judge);
      expect([results(paired.labels), results(paired.findings)]).toEqual([
        ["unscored", "found"],
        ["matched", "unscored"],
      ]);
    }
  });
});

describe("the command", () => {
  function bench() {
    const code = repository({ "a.py": "x = 1\n" });
    const [base, head] = [
      code.git("rev-parse", "HEAD"),
      code.commit({ "a.py": `x = 1\nbad()\n${"\n".repeat(9)}odd()\n` }),
    ];
    const labels = [{ path: "a.py", from: 2, to: 2, side: "right", text: "bad is called" }];
    const labelled = { id: "one", benchmark: "ours", repo: `team/${basename(code.dir)}`, base, head, labels };
    const home = repository({
      "cases.jsonl": jsonLines(labelled),
      "bad.yaml": flagging("bad"),
      "odd.yaml": flagging("odd"),
    });
    return { code, home, labelled, repos: ["--repos", dirname(code.dir)] };
  }

  test("scores a policy, saves the run and compares two", async () => {
    const { home, repos } = bench();
    const first = await plumbline(home, [
      "eval",
      "cases.jsonl",
      ...repos,
      "--rules",
      "odd.yaml",
      "--output",
      "odd.json",
    ]);
    expect(first.stdout).toMatch(/Missed\n {2}one a.py:2: bad is called\n\nFalse alarms\n {2}one a.py:12: P1 r1/);
    const second = await evalJson(home, ["cases.jsonl", ...repos, "--rules", "bad.yaml", "--output", "bad.json"]);
    expect([first.code, second.run.total]).toMatchObject([0, { precision: 1, recall: 1, f1: 1 }]);

    const { run } = await evalJson(home, ["bad.json", "--compare", "odd.json"]);
    expect(run.comparison).toMatchObject({
      before: { f1: 0 },
      after: { f1: 1 },
      nowFound: [{ case: "one", line: 2 }],
      goneFalseAlarms: [{ line: 12 }],
      nowMissed: [],
      newFalseAlarms: [],
    });
    const clobber = await plumbline(home, ["eval", "cases.jsonl", "--output", "cases.jsonl"]);
    expect([clobber.code, clobber.stderr]).toEqual([2, expect.stringContaining("only an earlier run is overwritten")]);
  });

  test("finds a repository by path or as the current one; a missing one fails its case and is in no score", async () => {
    const { code, home, labelled } = bench();
    const byPath = { ...labelled, id: "path", repo: `../${basename(code.dir)}` };
    home.write({
      "cases.jsonl": jsonLines(labelled, byPath, { ...labelled, id: "named", base: "main", head: "work" }),
    });
    const away = await evalJson(home, ["cases.jsonl"]);
    expect(away.run.cases.map(({ status }) => status)).toEqual(["failed", "complete", "failed"]);
    expect([away.code, away.run.total.cases, away.run.cases[0].reason]).toEqual([
      3,
      1,
      expect.stringContaining("--repos"),
    ]);
    expect((await evalJson(code, [join(home.dir, "cases.jsonl"), "--only", "one"])).code).toBe(0);
  });

  test("a judge matches labels that have no lines, and sees no secret", async () => {
    const { home, labelled, repos } = bench();
    home.write({
      "cases.jsonl": jsonLines({ ...labelled, labels: [{ text: `Leaks ${TOKEN}` }, { text: "odd is called" }] }),
    });
    const args = ["cases.jsonl", ...repos, "--rules", "odd.yaml"];
    const blind = await evalJson(home, args);
    expect([blind.code, blind.run.total]).toMatchObject([3, { unscoredLabels: 2, recall: null, precision: null }]);

    const judge = await modelEndpoint(() => ({ matches: [{ finding: 1, reason: "Same call", label: 2 }] }));
    const { code, run, stdout } = await evalJson(home, [...args, "--judge", judge.url, "--judge-name", "j"]);
    expect([code, results(run.cases[0].labels), run.total.promptTokens]).toEqual([0, ["missed", "found"], 0]);
    expect(JSON.stringify(judge.requests) + stdout).not.toContain(TOKEN);
  });

  test("the shipped examples run, their labels are on their changes, and a rerun pays its own tokens", async () => {
    const claim = {
      path: "src/orders.ts",
      line: 21,
      quote: "pageCount: Math.floor(orders.length / size),",
      title: "Rounds down",
      detail: "21 orders give one page.",
      priority: "P1",
      certainty: "shown",
    };
    const model = await modelEndpoint(({ purpose, prompt }) =>
      purpose === "judge"
        ? { matches: [] }
        : { findings: prompt.includes("Math.floor") ? [claim] : [], summary: "A change." },
    );
    const [home, cases] = [repository({ "all.yaml": flagging(".") }), resolve("examples/eval/cases.jsonl")];
    const { code, run } = await evalJson(home, [cases, ...model.args]);
    expect([code, run.total]).toMatchObject([0, { cases: 9, clean: 3, quiet: 3, unscoredLabels: 0 }]);
    expect(results(run.cases[1].labels)).toEqual(["found"]);
    expect(model.requests[0].prompt).toContain(JSON.parse(readFileSync(cases, "utf8").split("\n")[0]).title);
    const again = await evalJson(home, [cases, "--only", "ts-pages", ...model.args]);
    expect(again.run.cases[0].usage).toEqual(run.cases[1].usage);

    const everyLine = await evalJson(home, [cases, "--rules", "all.yaml", "--count", "all"]);
    expect(everyLine.run.total).toMatchObject({ found: 6, missed: 0, quiet: 0 });
  });
});
