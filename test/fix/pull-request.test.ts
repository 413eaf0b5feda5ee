import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { fixPullRequest } from "../../src/app/fix-pull-request.ts";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { anthropicEndpoint } from "../support/anthropic-endpoint.ts";
import { plumbline, startPlumbline } from "../support/cli.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { jsonServer } from "../support/loopback.ts";
import { modelEndpoint } from "../support/model-endpoint.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { reviewer } from "../support/replies.ts";
import { scratch } from "../support/repository.ts";
import { ALERT, agent, BWRAP, EVAL, MEND, PARSED, pathWith, rules, statesIn, WARNED } from "./project.ts";

const CLAUDE = outsideProgram("claude");
const BOTH = { "src/a.js": EVAL, "src/b.js": ALERT };
const LIMIT = "export const n = 5;\n";
const FIX_ALL = `${MEND}\nif asked 'c.js'; then swap 'const n' 'const limit' src/c.js; fi`;

const placeOf = (pr) => ({ dir: scratch(), env: { ...pr.env, PATH: pathWith(BWRAP, CLAUDE), TMPDIR: scratch() } });

async function fix(pr, options) {
  const host = { ...pr.host, env: placeOf(pr).env };
  return fixPullRequest(await openPullRequest(pr.url, {}, host), options, host);
}

/** By file, what the bot has replied in its thread. */
async function replies(pr) {
  const threads = await pr.forge.threads(pr.ref);
  const ours = ({ comments }) => comments.flatMap(({ body }) => /:note \S+ -->\s+(.*)/s.exec(body)?.[1] ?? []);
  return Object.fromEntries(threads.map((thread) => [thread.path, ours(thread)]));
}

/** The commits since `start` on the forge's branch, and the files that they change. */
async function pushed(pr, start) {
  await pr.pull();
  const range = `${start}..${pr.branch}`;
  const changed = pr.work.git("diff", "--name-only", range).split("\n").filter(Boolean);
  const files = Object.fromEntries(changed.map((path) => [path, `${pr.work.git("show", `${pr.branch}:${path}`)}\n`]));
  return { commits: Number(pr.work.git("rev-list", "--count", range)), files };
}

const MENDED = { commits: 1, files: { "src/a.js": PARSED, "src/b.js": WARNED } };
const handOvers = async (pr) =>
  (await pr.forge.comments(pr.ref)).filter(({ body }) => body.includes("reached its limit"));

for (const kind of BWRAP ? FORGES : []) {
  describe(kind, () => {
    const server = useForge(kind);
    const open = async (head: object = BOTH, base = {}, more = {}) => {
      const pr = await server.pullRequest({ base: { ...rules(), ...base }, head, ...more });
      return { pr, start: await pr.head() };
    };

    test.skipIf(!CLAUDE)(
      "with Claude Code, two findings and a comment end in one checked commit and three replies",
      async () => {
        const { pr, start } = await open({ ...BOTH, "src/c.js": LIMIT });
        const main = await pr.git(["ls-remote", "origin", "main"]);
        await pr.maintainer.startThread("src/c.js", 1, "Please rename this to limit.");
        const swaps = { a: ["eval(", "JSON.parse("], b: ["alert(", "console.warn("], c: ["const n", "const limit"] };
        const claude = await anthropicEndpoint(({ body, step }) => {
          const name = /Item 1 \(P\d\): src\/(\w)\.js/.exec(JSON.stringify(body.messages[0]))[1];
          const [file_path, [old_string, new_string]] = [`src/${name}.js`, swaps[name]];
          const steps = [
            { tool: "Read", input: { file_path } },
            { tool: "Edit", input: { file_path, old_string, new_string } },
          ];
          return steps[step] ?? { text: `[1] fixed: Mended ${name}, as @someone asked in #1.` };
        });
        const run = () =>
          plumbline(placeOf(pr), ["fix", "--pr", pr.url, "--agent", "claude-code"], { env: claude.env });
        expect(await run()).toMatchObject({
          code: 0,
          stdout: expect.stringMatching(/3 fixed in 1 round.\nChecks passed.*\nPushed/),
        });

        expect(await pushed(pr, start)).toEqual({
          commits: 1,
          files: { ...MENDED.files, "src/c.js": "export const limit = 5;\n" },
        });
        expect(await pr.git(["ls-remote", "origin", "main"])).toBe(main);
        expect(pr.work.git("log", "-1", "--format=%B")).not.toMatch(/@\w|#\d/);
        const head = await pr.head();
        expect(await pr.forge.statuses(pr.ref.repository, head)).toMatchObject([
          { name: "plumbline", state: "success" },
        ]);
        const said = (name) => [
          `src/${name}.js`,
          [expect.stringMatching(`^Fixed in ${head.slice(0, 7)}\\w*\\. Mended ${name}`)],
        ];
        expect(await replies(pr)).toEqual(Object.fromEntries(["a", "b", "c"].map(said)));
        const resolved = (await pr.forge.threads(pr.ref)).filter((thread) => thread.resolved).map(({ path }) => path);
        expect(resolved.sort()).toEqual((await pr.forge.capabilities()).resolve ? ["src/a.js", "src/b.js"] : []);

        const [before, requests] = [await replies(pr), claude.requests.length];
        expect((await run()).code).toBe(0);
        expect([await replies(pr), await pr.head(), claude.requests.length]).toEqual([before, head, requests]);
      },
    );

    // What bears on pushing runs on the real Gitea, where it is installed. The rest runs on a fake, which is faster.
    const [real, fake] = [FORGES[0], "github"].map((forge) => (kind === forge ? test : (..._) => {}));

    fake(
      "threads: only trusted ones are listed and handled, a question edits nothing, and replies are in the team's language",
      async () => {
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
      },
    );

    fake("a model sorts a request, and has to confirm its fix", async () => {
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

    real("failing checks, a hanging agent and a stray file: only the good fix is pushed", async () => {
      const { pr, start } = await open({ ...BOTH, "src/c.js": EVAL });
      const script = `${MEND}\necho x > notes.tmp\nif asked b.js; then echo '// BROKEN' >> src/b.js; fi
if asked c.js; then swap 'eval(' 'JSON.parse(' src/c.js; sleep 600; fi`;
      const report = await fix(pr, { ...agent(script), agentTimeoutMs: 2000, rounds: 1 });
      expect(statesIn(report)).toEqual(["src/a.js fixed", "src/b.js failed checks", "src/c.js failed fixer-failed"]);
      expect(await pushed(pr, start)).toEqual({ commits: 1, files: { "src/a.js": PARSED } });
      expect(await replies(pr)).toMatchObject({
        "src/b.js": [expect.stringContaining("failed a check")],
        "src/c.js": [expect.stringContaining("fixer failed")],
      });
      expect(await pr.forge.statuses(pr.ref.repository, report.commit)).toMatchObject([{ state: "failure" }]);
    });

    for (const move of ["a push", "a rewind"])
      real(`${move} during the run stays, and nothing is pushed or claimed`, async () => {
        const { pr, start } = await open();
        await pr.push({ "src/c.js": LIMIT });
        let theirs;
        const before = async () => {
          if (move === "a rewind") pr.work.git("reset", "-q", "--hard", start);
          theirs = await (move === "a push" ? pr.push({ "src/d.js": LIMIT }) : pr.publish());
        };
        pr.inject({ when: "git", path: /service=git-receive-pack/, before });
        expect((await fix(pr, agent(MEND))).delivery).toBe("head-moved");
        expect([await pr.head(), await replies(pr)]).toEqual([theirs, { "src/a.js": [], "src/b.js": [] }]);
      });

    real("two pull requests at once each get their own fix", async () => {
      const { pr, start } = await open({ "src/a.js": EVAL });
      const other = await pr.another({ head: { "src/b.js": ALERT } });
      const otherStart = await other.head();
      const options = agent(MEND);
      await Promise.all([pr, { ...other, host: pr.host, env: pr.env }].map((each) => fix(each, options)));
      expect(await pushed(pr, start)).toEqual({ commits: 1, files: { "src/a.js": PARSED } });
      expect(await pushed(other, otherStart)).toEqual({ commits: 1, files: { "src/b.js": WARNED } });
    });

    real("a fork and a protected branch are refused before any fixer runs", async () => {
      const [forked, guarded, fixer] = [await open(BOTH, {}, { fork: true }), await open(), agent(MEND)];
      await guarded.pr.protect();
      expect(await fix(forked.pr, fixer)).toMatchObject({
        delivery: "refused",
        reason: expect.stringContaining("fork"),
      });
      expect(await fix(guarded.pr, fixer)).toMatchObject({
        delivery: "refused",
        reason: expect.stringContaining("protected"),
      });
      expect((await fix(guarded.pr, { ...agent(MEND), dryRun: true })).patch).toContain(PARSED);
      expect([fixer.prompts(), server.writes, await guarded.pr.head()]).toEqual([[], [], guarded.start]);
    });

    fake("an unchecked fix is pushed only when allowed; --wait-ci reports the result, or that none ran", async () => {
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

    fake("the round count outlives the process, hands over once, and starts again when a person pushes", async () => {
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

    fake("checks are the base's, and run without our files, secrets or network", async () => {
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

    fake("dependencies are installed for the checks, without their scripts", async () => {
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

    fake("a dismissed finding is left alone, and one without a thread is explained in a comment", async () => {
      const { pr, start } = await open(BOTH, rules('max-inline: 1, checks: ["true"]'));
      await fix(pr, {});
      await pr.maintainer.reply((await pr.forge.threads(pr.ref))[0], "@plumbline dismiss It is a constant.");
      const report = await fix(pr, agent("echo 'This runs in a browser.'"));
      expect([statesIn(report), report.review.violations, await pr.head()]).toEqual([["src/b.js disputed"], [], start]);
      expect(
        (await pr.forge.comments(pr.ref)).filter(({ body }) => /Avoid alert: .*This runs in a browser/.test(body)),
      ).toHaveLength(1);
    });

    real("a kill -9 at each step in turn loses nothing and repeats nothing", { timeout: 180_000 }, async () => {
      const { pr, start } = await open({ ...BOTH, "src/c.js": LIMIT });
      await pr.maintainer.startThread("src/c.js", 1, "Please rename this to limit.");
      const pause = (name) => `if [ ! -e ${name} ]; then touch ${name}; sleep 1; fi`;
      const [fixer, place] = [agent(`${pause("$notes/fixing")}\n${FIX_ALL}`), placeOf(pr)];
      const args = [
        "fix",
        "--pr",
        pr.url,
        ...fixer.args,
        "--sandbox",
        "none",
        "--check",
        pause(join(fixer.dir, "checking")),
      ];
      const at = (fault) => (kill) => pr.inject({ ...fault, before: kill });
      const during = (name) => (kill) => vi.waitUntil(() => fixer.note(name) !== null, { timeout: 60_000 }).then(kill);
      const steps = {
        "posting the review": at({ path: /reviews$/ }),
        fixing: during("fixing"),
        checking: during("checking"),
        "before the push": at({ when: "git", path: /service=git-receive-pack/, status: 503 }),
        "during the push": at({ when: "git", path: /\/git-receive-pack$/ }),
        "marking a finding as fixed": at({ path: /./ }),
        "setting the status": at({ path: /statuses/ }),
        "the first reply": at({ path: /./ }),
        "the second reply": at({ path: /./ }),
      };
      for (const [step, arm] of Object.entries(steps)) {
        const { child, done } = startPlumbline(place, args);
        arm(() => child.kill("SIGKILL"));
        expect((await done).code, step).toBeNull();
        // Git outlives the command, and the forge finishes the request that it has.
        if (step === "during the push")
          await vi.waitUntil(async () => (await pr.forge.pullRequest(pr.ref)).head.sha !== start, { timeout: 30_000 });
        else await new Promise((resolve) => setTimeout(resolve, 300));
      }
      expect((await plumbline(place, args)).code).toBe(0);
      expect(await pushed(pr, start)).toEqual({
        commits: 1,
        files: { ...MENDED.files, "src/c.js": "export const limit = 5;\n" },
      });
      const once = [expect.stringContaining("Fixed in")];
      expect(await replies(pr)).toEqual({ "src/a.js": once, "src/b.js": once, "src/c.js": once });
      expect(await pr.forge.statuses(pr.ref.repository, await pr.head())).toMatchObject([{ state: "success" }]);
    });
  });
}
