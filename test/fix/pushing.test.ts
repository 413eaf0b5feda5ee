import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { anthropicEndpoint } from "../support/anthropic-endpoint.ts";
import { plumbline, startPlumbline } from "../support/cli.ts";
import { FORGES } from "../support/forges.ts";
import { ALERT, agent, BWRAP, EVAL, MEND, PARSED, statesIn, WARNED } from "./project.ts";
import {
  BOTH,
  CLAUDE,
  FIX_ALL,
  fix,
  LIMIT,
  MENDED,
  placeOf,
  pushed,
  replies,
  usePullRequests,
} from "./pull-requests.ts";

for (const kind of BWRAP ? FORGES : []) {
  describe(kind, () => {
    const { server, open } = usePullRequests(kind);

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

    // The rest does not depend on the forge, and runs on the first: the real Gitea, where it is installed.
    if (kind !== FORGES[0]) return;

    test("failing checks, a hanging agent and a stray file: only the good fix is pushed", async () => {
      const { pr, start } = await open({ ...BOTH, "src/c.js": EVAL });
      const script = `${MEND}\necho x > notes.tmp\nif asked b.js; then echo '// BROKEN' >> src/b.js; fi
if asked c.js; then swap 'eval(' 'JSON.parse(' src/c.js; sleep 600; fi`;
      const report = await fix(pr, { ...agent(script), agentTimeoutMs: 4000, rounds: 1 });
      expect(statesIn(report)).toEqual(["src/a.js fixed", "src/b.js failed checks", "src/c.js failed fixer-failed"]);
      expect(await pushed(pr, start)).toEqual({ commits: 1, files: { "src/a.js": PARSED } });
      expect(await replies(pr)).toMatchObject({
        "src/b.js": [expect.stringContaining("failed a check")],
        "src/c.js": [expect.stringContaining("fixer failed")],
      });
      expect(await pr.forge.statuses(pr.ref.repository, report.commit)).toMatchObject([{ state: "failure" }]);
    });

    for (const move of ["a push", "a rewind"])
      test(`${move} during the run stays, and nothing is pushed or claimed`, async () => {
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

    test("two pull requests at once each get their own fix", async () => {
      const { pr, start } = await open({ "src/a.js": EVAL });
      const other = await pr.another({ head: { "src/b.js": ALERT } });
      const otherStart = await other.head();
      const options = agent(MEND);
      await Promise.all([pr, { ...other, host: pr.host, env: pr.env }].map((each) => fix(each, options)));
      expect(await pushed(pr, start)).toEqual({ commits: 1, files: { "src/a.js": PARSED } });
      expect(await pushed(other, otherStart)).toEqual({ commits: 1, files: { "src/b.js": WARNED } });
    });

    test("a fork and a protected branch are refused before any fixer runs", async () => {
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

    test("a kill -9 at each step in turn loses nothing and repeats nothing", { timeout: 180_000 }, async () => {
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
