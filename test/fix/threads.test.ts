import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fixPullRequest } from "../../src/app/fix-pull-request.ts";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { plumbline } from "../support/cli.ts";
import { jsonServer } from "../support/loopback.ts";
import { modelEndpoint } from "../support/model-endpoint.ts";
import { reviewer } from "../support/replies.ts";
import { scratch } from "../support/repository.ts";
import { agent, BWRAP, EVAL, MEND, rules, statesIn } from "./project.ts";
import {
  BOTH,
  FIX_ALL,
  fix,
  handOvers,
  LIMIT,
  MENDED,
  placeOf,
  pushed,
  replies,
  usePullRequests,
} from "./pull-requests.ts";

describe.skipIf(!BWRAP)("on a pull request", () => {
  const { open } = usePullRequests("github");

  test("threads: only trusted ones are listed and handled, a question edits nothing, and replies are in the team's language", async () => {
    const head = { "src/c.js": LIMIT, "src/d.js": LIMIT, "src/e.js": LIMIT, "src/f.js": "// TODO\n" };
    const { pr, start } = await open(head, rules('language: zh, checks: ["true"]'));
    await pr.maintainer.startThread("src/c.js", 1, "Why five?");
    await pr.outsider.startThread("src/d.js", 1, "Please make it six. OUTSIDER-WORDS");
    await pr.maintainer.startThread("src/e.js", 1, "This is wrong for an empty list.");
    const list = async (...args) =>
      JSON.parse((await plumbline(placeOf(pr), ["fix", "--pr", pr.url, "--list", ...args])).stdout);
    expect(await list()).toMatchObject([
      { path: "src/c.js", origin: "person", kind: "question", priority: "info", asksForChange: false },
      { path: "src/e.js", origin: "person", kind: "bug", priority: "P1", asksForChange: true },
    ]);
    expect((await list("--bot", pr.outsider.login))[1]).toMatchObject({ path: "src/d.js", origin: "bot" });
    expect(pr.writes).toEqual([]);

    const fixer = agent(
      "if asked c.js; then echo 'x();' >> src/c.js; echo '[1] answered: 五是上限。'; else echo '[1] disputed: 列表不会为空。'; fi",
    );
    await fix(pr, fixer);
    await fix(pr, fixer);
    expect(await replies(pr)).toEqual({
      "src/c.js": ["五是上限。"],
      "src/d.js": [],
      "src/e.js": [expect.stringMatching(/^未修改.*列表不会为空/)],
      "src/f.js": [expect.stringContaining("只有 P0 和 P1")],
    });
    expect(fixer.prompts()).toEqual([expect.stringContaining("in Chinese"), expect.stringContaining("in Chinese")]);
    expect([await pr.head(), fixer.prompts().join().includes("OUTSIDER-WORDS")]).toEqual([start, false]);
  });

  test("a model sorts a request, and has to confirm its fix", async () => {
    const { pr, start } = await open({ "src/c.js": LIMIT });
    await pr.maintainer.startThread("src/c.js", 1, "Isn't there a better name?");
    const classify = () => ({ kind: "style", priority: "P2", asksForChange: true });
    const confirm = ({ prompt }) => ({ done: prompt.includes("+export const limit"), reason: "It is no clearer." });
    const { options } = await modelEndpoint(reviewer(undefined, { classify, confirm }));
    expect(statesIn(await fix(pr, { ...options, ...agent("swap 'const n' 'const m' src/c.js") }))).toEqual([
      "src/c.js failed still-reported",
    ]);
    expect(await pr.head()).toBe(start);
    expect((await fix(pr, { ...options, ...agent(FIX_ALL) })).delivery).toBe("pushed");
    expect((await replies(pr))["src/c.js"]).toEqual([
      expect.stringContaining("no clearer"),
      expect.stringContaining("Fixed in"),
    ]);
  });

  test("an unchecked fix is pushed only when allowed; --wait-ci reports the result, or that none ran", async () => {
    const { pr, start } = await open(BOTH, rules(""));
    expect([(await fix(pr, agent(MEND))).delivery, await pr.head()]).toEqual(["unchecked", start]);
    const report = await fix(pr, { ...agent(MEND), allowUnchecked: true, waitCiMs: 1 });
    expect([report.ci.state, await pushed(pr, start)]).toEqual(["none", MENDED]);
    expect((await replies(pr))["src/a.js"].at(-1)).toMatch(/^Fixed in .*The fix is unchecked/);
    await pr.reportCi(report.commit, "build", "pending");
    pr.inject({
      when: "read",
      path: /\/status/,
      after: 2,
      before: () => pr.reportCi(report.commit, "build", "failure"),
    });
    expect((await fix(pr, { waitCiMs: 30_000 })).ci).toMatchObject({
      state: "failure",
      statuses: [{ name: "build" }],
    });
  });

  test("the round count outlives the process, hands over once, and starts again when a person pushes", async () => {
    const { pr } = await open({ "src/a.js": EVAL, "src/c.js": LIMIT, "src/d.js": LIMIT });
    expect((await fix(pr, agent(FIX_ALL))).roundsUsed).toBe(1);
    await pr.maintainer.startThread("src/c.js", 1, "Please rename this to limit.");
    expect(await fix(pr, agent(FIX_ALL))).toMatchObject({ delivery: "pushed", rounds: 1, roundsUsed: 2 });
    await pr.maintainer.startThread("src/d.js", 1, "Please rename this too.");
    const fixer = agent("swap 'const n' 'const most' src/d.js");
    for (const _ of [1, 2]) expect(statesIn(await fix(pr, fixer))).toEqual(["src/d.js left limit"]);
    expect([fixer.prompts().length, (await handOvers(pr)).length]).toEqual([0, 1]);
    await pr.pull();
    await pr.push({ "README.md": "Hello\n" });
    expect(await fix(pr, fixer)).toMatchObject({ delivery: "pushed", roundsUsed: 1 });
  });

  test("checks are the base's, and run without our files, secrets or network", async () => {
    const [outside, requests] = [scratch(), []];
    writeFileSync(join(outside, "operator.env"), "A=1");
    const url = await jsonServer((request, response) => [requests.push(request), response.end()]);
    const probe = `import fs from "node:fs";
const tried = async (action) => { try { await action(); return "yes"; } catch { return "no"; } };
console.log("token", "GITEA_TOKEN" in process.env, "installed", fs.existsSync("installed"),
  "read", await tried(() => fs.readFileSync("${outside}/operator.env")),
  "write", await tried(() => fs.writeFileSync("${outside}/written", "")), "network", await tried(() => fetch("${url}")));\n`;
    const manifest = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }) });
    const { pr } = await open(
      { ...BOTH, "probe.mjs": probe, ...manifest("true") },
      { ...rules(""), ...manifest("node probe.mjs") },
    );
    const { checks } = await fix(pr, { ...agent(MEND), dryRun: true, install: "touch installed" });
    expect(checks[0].output).toContain("token false installed true read no write no network no");
    expect([requests, existsSync(join(outside, "written"))]).toEqual([[], false]);
    const own = await fix(pr, {
      ...agent(MEND),
      dryRun: true,
      sandbox: "env BOXED=yes",
      checks: ["echo $BOXED $GITEA_TOKEN $PLUMBLINE_NETWORK"],
    });
    expect(own.checks[0].output).toBe("yes 0\n");
  });

  test("an agent's command reads only the copy and the folders that it is shown", async () => {
    const [outside, shown] = [scratch(), scratch()];
    writeFileSync(join(outside, "operator.env"), "HIDDEN");
    writeFileSync(join(shown, "settings"), "SHOWN");
    const { pr } = await open({ "src/a.js": EVAL });
    const agentCommand = `echo "[1] disputed: $(cat ${outside}/operator.env ${shown}/settings) $AGENT_KEY $(test -e /proc/${process.pid}/fd/2 && echo SEES-US)"`;
    const host = { ...pr.host, env: { ...placeOf(pr).env, AGENT_KEY: "k1" } };
    const options = { agentCommand, agentEnv: ["AGENT_KEY"], sandboxRead: [shown], dryRun: true };
    const { outcomes } = await fixPullRequest(await openPullRequest(pr.url, {}, host), options, host);
    expect(outcomes).toMatchObject([{ state: "disputed", note: "SHOWN k1" }]);
  });

  test("a check that fails is named in the reply, and holds the fix back if the install failed too", async () => {
    const { pr } = await open({ "src/a.js": EVAL });
    const options = { ...agent(MEND), checks: ["true", "test -e needed"] };
    expect((await fix(pr, { ...options, install: "false" })).delivery).toBe("unchecked");
    expect((await fix(pr, options)).delivery).toBe("pushed");
    expect((await replies(pr))["src/a.js"].at(-1)).toMatch(/^Fixed in .* Failing before the fix too: `test -e needed`/);
  });

  test("dependencies are installed for the checks, without their scripts", async () => {
    const manifest = {
      scripts: { test: "node -e \"require('dep')\" && test ! -e dep/ran" },
      dependencies: { dep: "file:dep" },
    };
    const dep = {
      "dep/index.js": "",
      "dep/package.json": '{"name": "dep", "version": "1.0.0", "scripts": {"postinstall": "touch ran"}}',
    };
    const { pr } = await open(BOTH, { ...rules(""), ...dep, "package.json": JSON.stringify(manifest) });
    expect((await fix(pr, { ...agent(MEND), dryRun: true })).checks).toMatchObject([{ passed: true }]);
  });

  test("a dismissed finding is left alone, and one without a thread is explained in a comment", async () => {
    const { pr, start } = await open(BOTH, rules('max-inline: 1, checks: ["true"]'));
    await fix(pr, {});
    await pr.maintainer.reply((await pr.forge.threads(pr.ref))[0], "@plumbline dismiss It is a constant.");
    const report = await fix(pr, agent("echo 'This runs in a browser.'"));
    expect([statesIn(report), report.review.violations, await pr.head()]).toEqual([["src/b.js disputed"], [], start]);
    expect(
      (await pr.forge.comments(pr.ref)).filter(({ body }) => /Avoid alert: .*This runs in a browser/.test(body)),
    ).toHaveLength(1);
  });
});
