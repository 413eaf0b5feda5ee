import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { fixLocally } from "../../src/app/fix-local.ts";
import { MASK } from "../../src/core/mask.ts";
import { plumbline, startPlumbline } from "../support/cli.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { claim, reviewer } from "../support/replies.ts";
import { repository, scratch } from "../support/repository.ts";
import { tokens } from "../support/secrets.ts";
import { ALERT, agent, EVAL, MEND, PARSED, rules, statesIn, WARNED } from "./project.ts";

function project(work, base = {}) {
  const repo = repository({ ...rules(), "src/empty.js": "", ...base });
  repo.write(work);
  const read = (path, encoding: BufferEncoding = "utf8") => readFileSync(join(repo.dir, path), encoding);
  return { ...repo, read, fix: (options = {}) => fixLocally({ kind: "branch" }, options, repo.host) };
}

const BOTH = { "src/a.js": EVAL, "src/b.js": ALERT };

test("no fixer is shown an excluded file, even when a rule's suggestion for it fails", async () => {
  const settings = `settings: {exclude: [src/private], checks: ["! grep -r let src"]}`;
  const base = rules()[".review-rules.yaml"].replace(/.*/, settings).replace("let}", "let}, {type: block}");
  const work = { "src/a.js": EVAL, "src/private/b.js": "var a = 1;\nconst margin = 42;\n" };
  const repo = project(work, { ".review-rules.yaml": base, "src/private/c.js": "const margin = 42;\n" });
  const fixer = agent(`find . -type f >> $notes/files\n${MEND}`);
  expect(statesIn(await repo.fix(fixer))).toEqual(["src/a.js fixed", "src/private/b.js left private-file"]);
  expect(fixer.note("files")).toContain("src/a.js");
  expect(fixer.note("files") + fixer.prompts().join()).not.toContain("src/private");
});

describe("the command", () => {
  test("fixes P0 and P1 in the working tree, shows the diff, and leaves git's own state alone", async () => {
    const repo = project({ ...BOTH, "src/c.js": "var a = 1; // TODO\n" });
    repo.git("add", "src/a.js");
    const state = () => [repo.git("ls-files", "-s"), repo.git("for-each-ref"), repo.git("count-objects")];
    const before = state();
    const [fixer, TMPDIR] = [agent(MEND), scratch()];
    const { code, stdout } = await plumbline(repo, ["fix", ...fixer.args], { env: { TMPDIR } });
    expect(stdout).toContain(`-${EVAL}+${PARSED}`);
    expect(stdout).toContain("3 fixed in 1 round.\nChecks passed: `! grep -r BROKEN src`.");
    expect(code).toBe(0);
    expect(["a", "b", "c"].map((name) => repo.read(`src/${name}.js`))).toEqual([
      PARSED,
      WARNED,
      "let a = 1; // TODO\n",
    ]);
    expect(fixer.prompts()).toHaveLength(2);
    expect(state()).toEqual(before);
    expect(readdirSync(TMPDIR).filter((name) => name !== "node-compile-cache")).toEqual([]);
  });

  test("--dry-run prints a patch that git applies, and changes nothing", async () => {
    const repo = project(BOTH);
    const { stdout, stderr } = await plumbline(repo, ["fix", "--dry-run", ...agent(MEND).args]);
    expect(stderr).toContain("nothing was changed");
    expect(repo.read("src/a.js")).toBe(EVAL);
    repo.write({ "fix.patch": stdout });
    repo.git("apply", "fix.patch");
    expect(repo.read("src/a.js")).toBe(PARSED);
  });

  test("with no fixer it applies suggestions, and exits 1 for the block that is left", async () => {
    const repo = project({ "src/a.js": `${EVAL}var b;\n` }, rules(""));
    const { code, stdout, stderr } = await plumbline(repo, ["fix"]);
    expect(stdout).toMatch(/no fixer is set up[\s\S]*The fix is unchecked/);
    expect(stderr).toContain("--agent");
    expect([code, repo.read("src/a.js")]).toEqual([1, `${EVAL}let b;\n`]);
  });

  test.each([
    [["--list"], "needs a pull request"],
    [["--agent", "model"], "needs a model"],
    [["--agent-command", "no-such-agent"], "was not found"],
    [["--agent-command", "true", "--agent-env", "GITEA_TOKEN"], "cannot pass GITEA_TOKEN"],
    [["--agent-command", "true", "--sandbox", "false"], "does not start"],
  ])("refuses %j", async (args, message) => {
    const { code, stderr } = await plumbline(project(BOTH), ["fix", ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });

  test("killed while the fixer works, it has changed nothing", async () => {
    const repo = project(BOTH);
    const fixer = agent(`${MEND}\ntouch $notes/working; sleep 1`);
    const { child, done } = startPlumbline(repo, ["fix", ...fixer.args], { env: { TMPDIR: scratch() } });
    await vi.waitUntil(() => fixer.note("working") !== null, { timeout: 30_000 });
    child.kill("SIGKILL");
    await done;
    expect([repo.read("src/a.js"), repo.read("src/b.js")]).toEqual([EVAL, ALERT]);
  });
});

describe("the user's work", () => {
  test("edits made during the run are kept", async () => {
    const repo = project({ "src/a.js": `// one\n${EVAL}` });
    const mine = `printf '// zero\\n// ONE\\n${EVAL.trim()}\\n// two\\n' > ${repo.dir}/src/a.js`;
    const report = await repo.fix(agent(`${MEND}\n${mine}`));
    expect(repo.read("src/a.js")).toBe(`// zero\n// ONE\n${PARSED}// two\n`);
    expect(report.notices.join()).toContain("edits during the run are kept");
  });

  test("if they edit the same line, nothing is written and the patch is still given", async () => {
    const repo = project(BOTH);
    const report = await repo.fix(agent(`${MEND}\necho 'mine();' > ${repo.dir}/src/a.js`));
    expect([repo.read("src/a.js"), repo.read("src/b.js")]).toEqual(["mine();\n", ALERT]);
    expect(report).toMatchObject({ delivery: "conflict", patch: expect.stringContaining(WARNED) });
    expect(statesIn(report)).toEqual(["src/a.js failed undelivered", "src/b.js failed undelivered"]);
  });

  test.each([
    ["CRLF and a BOM", (line) => `\xEF\xBB\xBF${line}\r\n// end\r\n`, "false"],
    ["CRLF under autocrlf", (line) => `// top\r\n${line}\r\n`, "true"],
    ["Latin-1 and no final newline", (line) => `// caf\xE9\n${line}`, "false"],
    ["mixed line ends", (line) => `// top\r\n${line}\n// end\r\n`, "false"],
  ])("a file with %s keeps its other bytes and its mode", async (_, around, autocrlf) => {
    const repo = project({ "src/a.js": Buffer.from(around(EVAL.trim()), "latin1") });
    repo.git("config", "core.autocrlf", autocrlf);
    chmodSync(join(repo.dir, "src/a.js"), 0o750);
    await repo.fix(agent(MEND));
    expect(repo.read("src/a.js", "latin1")).toBe(around(PARSED.trim()));
    expect(statSync(join(repo.dir, "src/a.js")).mode & 0o777).toBe(0o750);
  });

  test("named files are fixed whole, from any folder, and no others", async () => {
    const repo = project({}, BOTH);
    await fixLocally({ kind: "paths", paths: ["a.js"] }, agent(MEND), { ...repo.host, cwd: join(repo.dir, "src") });
    expect([repo.read("src/a.js"), repo.read("src/b.js")]).toEqual([PARSED, ALERT]);
  });
});

describe("secrets", () => {
  const [key, old] = [tokens()["GitHub token"], tokens("old")["npm token"]];

  test("a fixer sees none, a leak goes to a person, and no mask is written back", async () => {
    const work = { "src/a.js": `const key = "${key}";\n${EVAL}`, "notes.txt": "my diary" };
    const repo = project(work, { "src/old.js": `const key = "${old}";\n`, ".env": "A=private-value\n" });
    Object.assign(repo.env, { GITEA_TOKEN: "forge-token-value", MY_API_KEY: "my-own-key" });
    const fixer = agent(`(ls -A; env; grep -r '' .; git log -p) > $notes/seen 2>&1\n${MEND}`);
    const report = await repo.fix({ ...fixer, agentEnv: ["MY_API_KEY"] });
    const seen = `${fixer.note("seen")}${fixer.prompts()}${JSON.stringify(report)}`;
    for (const secret of [key, old, "private-value", "forge-token-value", "my diary"])
      expect(seen).not.toContain(secret);
    expect(fixer.note("seen")).toMatch(new RegExp(`MY_API_KEY=my-own-key[\\s\\S]*${MASK}`));
    expect(statesIn(report)).toEqual(["src/a.js fixed", "src/a.js left secret"]);
    expect(repo.read("src/a.js")).toBe(`const key = "${key}";\n${PARSED}`);
  });

  test("a patch that edits a masked line is refused", async () => {
    const text = `const key = "${key}";\n${EVAL}`;
    const repo = project({ "src/a.js": text });
    const report = await repo.fix(agent(`${MEND}\nswap 'const key' 'const token' src/a.js`));
    expect(statesIn(report)).toContain("src/a.js failed refused");
    expect(repo.read("src/a.js")).toBe(text);
  });
});

describe("the loop", () => {
  test("a failing patch goes back once with the output and is dropped; the good one is kept", async () => {
    const repo = project(BOTH);
    const fixer = agent(`${MEND}\nif asked b.js; then echo '// BROKEN' >> src/b.js; fi`);
    const report = await repo.fix({ ...fixer, rounds: 1 });
    expect(statesIn(report)).toEqual(["src/a.js fixed", "src/b.js failed checks"]);
    expect([repo.read("src/a.js"), repo.read("src/b.js")]).toEqual([PARSED, ALERT]);
    expect(fixer.prompts().filter((prompt) => prompt?.includes("src/b.js:// BROKEN"))).toHaveLength(1);
    expect(fixer.prompts()).toHaveLength(3);
  });

  test("the second attempt can put a check right", async () => {
    const repo = project({ "src/a.js": EVAL });
    await repo.fix(agent(`${MEND}\nasked BROKEN || echo '// BROKEN' >> src/a.js`));
    expect(repo.read("src/a.js")).toBe(PARSED);
  });

  test("a good fix is saved from a bad one in the same file", async () => {
    const repo = project({ "src/a.js": EVAL + ALERT });
    const script =
      "asked 'Avoid eval' && swap 'eval(' 'JSON.parse(' src/a.js; asked 'Avoid alert' && swap 'alert(' 'BROKEN(' src/a.js; true";
    const report = await repo.fix(agent(script));
    expect([report.rounds, repo.read("src/a.js")]).toEqual([2, PARSED + ALERT]);
  });

  test("a check that failed before is reported as such, and costs no fix", async () => {
    const report = await project(BOTH, rules('checks: ["false", "true"]')).fix(agent(MEND));
    expect(report.delivery).toBe("applied");
    expect(report.checks.map(({ passed }) => passed)).toEqual([false, true]);
  });

  test.each([
    ["echo 'It only ever gets constants.'", "disputed", "clean", 1],
    ["echo '[1] fixed: All done.'", "failed no-change", "no-progress", 1],
    ["swap 'eval(text)' 'eval(text.trim())' src/a.js", "failed still-reported", "no-progress", 1],
    ["swap 'eval(' 'alert(' src/a.js", "failed regression", "repeat", 2],
    [`${MEND}; exit 1`, "failed fixer-failed", "no-progress", 1],
    [`${MEND}; echo '// eslint-disable-line' >> src/a.js`, "failed refused", "no-progress", 1],
    [`${MEND}; echo 'rules: []' > .review-rules.yaml`, "failed refused", "no-progress", 1],
    ["rm src/a.js; ln -s empty.js src/a.js", "failed fixer-failed", "no-progress", 1],
  ])("fixer %# ends as $1", async (script, state, stop, rounds) => {
    const repo = project({ "src/a.js": EVAL });
    const report = await repo.fix({ ...agent(script), rounds: 5 });
    expect([statesIn(report), report.stop, report.rounds]).toEqual([[`src/a.js ${state}`], stop, rounds]);
    expect([report.patch, repo.read("src/a.js")]).toEqual(["", EVAL]);
  });

  test("files are fixed side by side, each with its own instructions", async () => {
    const repo = project(BOTH, rules('fixers: [{scope: "src/b.js", instructions: Use the logger.}]'));
    const meet = "touch $notes/here-$$; until [ $(ls $notes | grep -c here-) = 2 ]; do sleep 0.05; done";
    const fixer = agent(`${meet}\n${MEND}`);
    expect(statesIn(await repo.fix(fixer))).toEqual(["src/a.js fixed", "src/b.js fixed"]);
    expect(fixer.prompts().filter((prompt) => prompt?.includes("Use the logger."))).toEqual([
      expect.stringContaining("src/b.js:1"),
    ]);
  });

  test("package.json's scripts see installed packages, and the fixed copy of a workspace", async () => {
    const scripts = { test: `node -e "require('dep'); process.exit(require('own').includes('JSON') ? 0 : 1)"` };
    const own = "module.exports = String((text) => eval(text));\n";
    const base = {
      ...rules(""),
      "package.json": JSON.stringify({ scripts }),
      ".gitignore": "node_modules\n",
      "src/package.json": '{"main": "a.js"}',
    };
    const repo = project({ "src/a.js": own, "node_modules/dep/index.js": "" }, base);
    mkdirSync(join(repo.dir, "node_modules/.cache"));
    symlinkSync("../src", join(repo.dir, "node_modules/own"));
    expect((await repo.fix(agent(MEND))).checks).toMatchObject([{ command: "npm run test", passed: true }]);
    expect(existsSync(join(repo.dir, "node_modules/dep/index.js"))).toBe(true);
  });
});

describe("with a model as reviewer and fixer", () => {
  const cart = (index) => `export function last(items) {\n  return items[${index}].price;\n}\n`;
  const found = (prompt) => (prompt.includes("items[items.length].price") ? [claim()] : []);
  const edit = (find) => ({
    read: [],
    search: [],
    edits: [{ path: "src/cart.ts", find, replace: "length - 1]" }],
    message: "[1] fixed: Read the last.",
  });

  test("it may look around and mend a bad edit, and the whole change is reviewed again", async () => {
    const repo = project({ "src/cart.ts": cart("items.length") }, { "docs/cart.md": "The lastword is here.\n" });
    const turns = [
      { ...edit(""), read: ["docs/cart.md", "../outside"], search: ["lastword"] },
      edit("nowhere"),
      edit("length]"),
    ];
    const endpoint = await modelEndpoint(reviewer(found, { fix: () => turns.shift() }));
    const report = await repo.fix(endpoint.options);
    expect([statesIn(report), repo.read("src/cart.ts")]).toEqual([["src/cart.ts fixed"], cart("items.length - 1")]);
    const last = (purpose) => endpoint.requests.findLast((request) => request.purpose === purpose).prompt;
    expect(last("fix")).toMatch(/docs\/cart.md:1: The lastword[\s\S]*no file ..\/outside[\s\S]*does not occur/);
    expect(last("review")).toMatch(/\+.*export function last[\s\S]*length - 1/);
    expect(report.usage.requests).toBe(endpoint.requests.length);
  });

  test("an outage in the second review is no agreement", async () => {
    const repo = project({ "src/cart.ts": cart("items.length") });
    const healthy = reviewer(found, { fix: () => edit("length]") });
    const endpoint = await modelEndpoint((request) =>
      request.prompt.includes("length - 1") ? raw(400, "No") : healthy(request),
    );
    expect(statesIn(await repo.fix(endpoint.options))).toEqual(["src/cart.ts failed unreviewed"]);
    expect(repo.read("src/cart.ts")).toBe(cart("items.length"));
  });
});
