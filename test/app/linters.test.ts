import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { lint } from "../../src/app/linters.ts";
import { readOutput } from "../../src/checks/linters/output.ts";
import { locator } from "../../src/checks/linters/paths.ts";
import { MASK } from "../../src/core/mask.ts";
import { linterSettings } from "../../src/policy/linter-settings.ts";
import { BWRAP, pathWith } from "../fix/project.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { change, fileChange, snapshot } from "../support/records.ts";
import { repository, scratch } from "../support/repository.ts";
import { tokens } from "../support/secrets.ts";

function project(before, changed) {
  const repo = repository(before);
  repo.write(changed);
  const files = Object.entries(changed).map(([path, text]) => fileChange(path, before[path] ?? null, text));
  const subject = { change: change(files), root: repo.dir, after: snapshot({ ...before, ...changed }), guarded: false };
  const run = (linters, options = {}, extra = {}) =>
    lint(
      { ...subject, ...extra },
      { settings: { linters: linterSettings.parse(linters) }, excluded: () => false },
      options,
      repo.host,
    );
  return { ...repo, run };
}

const found = ({ drafts, gaps }) => [...drafts.map((each) => `${each.rule} ${each.path}:${each.line}`), ...gaps];

describe("reports", () => {
  const PATH = "web/src/a b.js";
  const read = (name, text) => {
    const repo = project({ [PATH]: "a\nb\nc\n", "lib/web/src/a b.js": "" }, { [PATH]: "a\nB\nc\n" });
    repo.write({ [name]: text });
    return repo.run([], { lintReports: [name] });
  };
  const result = (uri, startLine, extra = {}) => ({
    ruleId: "R1",
    message: { text: "Bad" },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
    ...extra,
  });
  const sarif = (results, extra = {}) =>
    JSON.stringify({ runs: [{ tool: { driver: { name: "Tool" } }, results, ...extra }] }, null, 1);
  const rd = (line) => ({
    message: "Bad",
    source: { name: "tool" },
    code: { value: "R1" },
    location: { path: PATH, range: { start: { line } } },
  });
  const xml = (path) =>
    `<?xml version="1.0"?><checkstyle><file name="${path}"><error line="2" message="a &lt; b" source="R1"/><error line="3" message="x"/></file></checkstyle>`;

  it.each([
    ["r.sarif", sarif([result("web/src/a%20b.js", 2), result("web/src/a%20b.js", 1)])],
    ["r.sarif", `\uFEFF${sarif([result("file:///C:/ci/web/src/a%20b.js", 2)]).replaceAll("\n", "\r\n")}`],
    ["tool.xml", xml("D:\\ci\\web\\src\\a b.js")],
    ["web/tool.xml", xml("src/a b.js")],
    ["r.json", JSON.stringify({ diagnostics: [rd(1), rd(2)] })],
    ["r.jsonl", [rd(2), rd(3)].map((each) => JSON.stringify(each)).join("\r\n")],
  ])("keeps the changed line of %s (%#)", async (name, text) => {
    const outcome = await read(name, text);
    expect(found(outcome)).toEqual([`tool/R1 ${PATH}:2`]);
    expect(outcome.drafts[0]).toMatchObject({ source: "linter", blocks: false });
  });

  it("leaves out suppressed results, and those of a namesake", async () => {
    const results = [result(PATH, 2, { suppressions: [{}] }), result("file:///ci/lib/web/src/a%20b.js", 2)];
    expect(found(await read("r.sarif", sarif(results)))).toEqual([]);
  });

  it.each([
    ["", "is empty"],
    ["All good!", "neither JSON nor XML"],
    ["<html></html>", "root element"],
    [xml(PATH).slice(0, -20), "could not be read"],
    ['{"ok":true}', "could not be read"],
    [xml("src/a b.js"), "which may be"],
    [sarif([result(PATH, 40)]), "another version"],
    [sarif([], { invocations: [{ executionSuccessful: false }] }), "its run failed"],
  ])("makes a gap of an unusable report (%#)", async (text, cause) => {
    expect(found(await read("r.txt", text))).toEqual([expect.stringContaining(cause)]);
  });

  it("finds a file under any machine's checkout", async () => {
    const path = fc
      .array(fc.constantFrom("a", "b c", "源", "x%y"), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join("/"));
    await fc.assert(
      fc.property(fc.array(path, { minLength: 1 }), (paths) => {
        for (const written of [
          `/ci/${paths[0]}`,
          encodeURI(`file:///ci/${paths[0]}`),
          `C:\\ci\\${paths[0].replaceAll("/", "\\")}`,
        ]) {
          expect(locator(paths)(written, { root: null, directory: "" })).toEqual([paths[0]]);
        }
      }),
    );
  });
});

describe("scripts", () => {
  const SCRIPT = `const fs = require("fs");
for (const path of process.argv.slice(2)) fs.readFileSync(path, "utf8").split("\\n").forEach((text, index) => {
  const message = [text, process.env.GITHUB_TOKEN, process.cwd()].join("|");
  if (text.includes("BAD")) console.log(JSON.stringify({ path, line: index + 1, code: "bad", message }));
});`;
  const own = [{ name: "own", command: "node check.cjs" }];
  const withScript = (changed) => project({ "check.cjs": SCRIPT }, changed);

  it("passes odd file names as they are, gives no token, and masks messages", async () => {
    const repo = withScript({ "--fix": "BAD\n", "a $(b) 'c'.txt": `BAD ${tokens()["npm token"]}\n` });
    repo.env.GITHUB_TOKEN = "own";
    const outcome = await repo.run(own);
    expect(found(outcome)).toEqual(["own/bad --fix:1", "own/bad a $(b) 'c'.txt:1"]);
    expect(outcome.drafts[1].title).toBe(`BAD ${MASK}||${repo.dir}`);
  });

  it("runs nothing for a guarded change unless allowed", async () => {
    const repo = withScript({ "a.txt": "BAD\n" });
    const linters = [{ name: "own", command: "touch ran; node check.cjs" }];
    expect((await repo.run(linters, {}, { guarded: true })).notices).toEqual([expect.stringContaining("did not run")]);
    expect(existsSync(join(repo.dir, "ran"))).toBe(false);
    expect(found(await repo.run(linters, { allowLinters: true, sandbox: "none" }, { guarded: true }))).toEqual([
      "own/bad a.txt:1",
    ]);
  });

  it.skipIf(!BWRAP)("keeps an allowed linter from the operator's files and processes", async () => {
    const [repo, outside] = [withScript({ "a.txt": "a\n", "setup.py": "" }), scratch()];
    repo.write({ ".env": "A=1", "node_modules/tool/index.js": "" });
    writeFileSync(join(outside, "operator.env"), "A=1");
    symlinkSync(outside, join(repo.dir, ".venv"));
    repo.env.PATH = pathWith(BWRAP);
    const places = [
      `${outside}/operator.env`,
      ".venv/operator.env",
      `${repo.dir}/.env`,
      ".git",
      `/proc/${process.pid}/environ`,
    ];
    const command = `printf '{"path": "a.txt", "line": 1, "message": "%s"}' "$(ls -d ${places.join(" ")} node_modules/tool/index.js | xargs)"`;
    const outcome = await repo.run(
      [{ name: "own", command, passFiles: false }],
      { allowLinters: true },
      { guarded: true },
    );
    expect(outcome.drafts).toMatchObject([{ title: "node_modules/tool/index.js" }]);
  });

  it("checks a temporary copy when the working tree holds other code", async () => {
    const repo = withScript({ "a.txt": "BAD\nok\n" });
    repo.write({ "a.txt": "ok\nBAD\n" });
    const outcome = await repo.run(own);
    expect(found(outcome)).toEqual(["own/bad a.txt:1"]);
    expect(existsSync(outcome.drafts[0].title.split("|")[2])).toBe(false);
    expect(found(await repo.run(own, {}, { after: null }))).toEqual([expect.stringContaining("not at hand")]);
  });

  it("splits a long list of files", async () => {
    const files = Array.from({ length: 150 }, (_, index) => [`${"n".repeat(200)}${index}`, "BAD\n"]);
    expect((await withScript(Object.fromEntries(files)).run(own)).drafts).toHaveLength(150);
  });

  it.each([
    [{ command: "no-such-linter" }, "was not found"],
    [{ command: "false" }, "exited with 1"],
    [{ command: "echo fine" }, "cannot be read"],
    [{ command: "sleep 60", passFiles: false, timeoutSeconds: 0.1 }, "did not finish"],
  ])("makes a gap of %j", async (setting, cause) => {
    expect(found(await withScript({ "a.txt": "a\n" }).run([{ name: "own", ...setting }]))).toEqual([
      expect.stringContaining(cause),
    ]);
  });
});

const JAVA_CONFIG = `<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">
<module name="Checker"><module name="TreeWalker"><module name="AvoidStarImport"/></module></module>`;
const go = (...bodies) =>
  `package p\nimport "fmt"\n${bodies.map((name) => `func ${name}() { fmt.Printf("%d", "a") }\n`).join("")}`;

describe.each([
  [
    "eslint",
    "eslint",
    { "eslint.config.mjs": 'export default [{ rules: { "no-var": 2 } }];' },
    "a.js",
    "var a;\n",
    "var a;\nvar b;\n",
    "no-var",
    2,
  ],
  [
    "ruff",
    "ruff",
    { "ruff.toml": 'fix = true\nlint.select = ["F"]' },
    "a.py",
    "import os\n",
    "import os\nimport re\n",
    "F401",
    2,
  ],
  ["pylint", "pylint", {}, "a.py", "import os\n", "import os\nimport re\n", "unused-import", 2],
  [
    "checkstyle",
    "checkstyle",
    { "checkstyle.xml": JAVA_CONFIG },
    "A.java",
    "import a.*;\nclass A {}\n",
    "import a.*;\nimport b.*;\nclass A {}\n",
    "AvoidStarImport",
    2,
  ],
  ["go-vet", "go", { "go.mod": "module m\ngo 1.19\n" }, "p/a.go", go("A"), go("A", "B"), "printf", 4],
])("the real %s", (preset, program, config, path, before, after, code, line) => {
  const installed = outsideProgram(program);
  const inFolder = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`sub/${name}`, text]));
  const check = async (text) => {
    const repo = project(inFolder({ ...config, [path]: before }), inFolder({ [path]: text }));
    repo.env.PATH = `${join(installed, "..")}:${repo.env.PATH}`;
    // An empty cache would have Go compile its standard library in every test.
    repo.env.GOCACHE = join(import.meta.dirname, "../../.tools/go-cache");
    const outcome = await repo.run([{ preset, directory: "sub" }]);
    expect(readFileSync(join(repo.dir, "sub", path), "utf8")).toBe(text);
    return outcome;
  };

  it.skipIf(!installed)("reports the changed line alone", { timeout: 180_000 }, async () => {
    expect(found(await check(after))).toEqual([`${preset}/${code} sub/${path}:${line}`]);
  });

  it.skipIf(!installed)("leaves a gap for a file that does not parse", { timeout: 180_000 }, async () => {
    expect((await check(`${before}(((\n`)).gaps).toHaveLength(1);
  });
});

it("takes a line number that is too large to hold for no line", () => {
  const xml = '<checkstyle><file name="a"><error line="1e999" message="m"/></file></checkstyle>';
  expect(readOutput(xml)).toMatchObject([{ line: null, endLine: null }]);
});
