import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openModel } from "../../src/app/model.ts";
import { loadPolicy } from "../../src/app/policy.ts";
import { openBoard, postReview } from "../../src/app/post.ts";
import { loadPullRequest } from "../../src/app/pull-request.ts";
import { reviewCase } from "../../src/app/review.ts";
import { learnFromClose, learnFromPost } from "../../src/service/learning/hooks.ts";
import { findingsOn } from "../../src/service/learning/outcomes.ts";
import { draftIn } from "../../src/service/learning/proposals.ts";
import { pollReactions } from "../../src/service/learning/reactions.ts";
import { pullOf } from "../../src/service/store/schema.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { scratch } from "../support/repository.ts";
import { TOKEN } from "../support/rules.ts";
import { STORES, useStore } from "../support/stores.ts";

const RULES = `# The team's rules
rules:
  - id: no-console # since the outage
    triggers: [{ type: ast-match, pattern: console.log($$$) }]
    scope: "*.js"
    examples:
      flagged: ["console.log(1)"]
  - id: no-var
    mode: shadow
    triggers: [{ type: regex, pattern: '^var ' }]
`;
const base = { ".review-rules.yaml": RULES };
const logs = (name) => `export function ${name}() {\n  console.log("${name}");\n}\n`;
const COMMENT = "Never build SQL by hand. Pass parameters.";
const query = (call) => `export function find(db, id) {\n  return db.query(${call});\n}\n`;
const [BAD, GOOD] = [query('"select * from t where id = " + id'), query('"select * from t where id = ?", [id]')];

function serviceFor(pr, db) {
  const { forge, host, ref } = pr;
  const [pull, mirrorDir] = [pullOf(ref), scratch()];
  const run = { db, pull, host };
  const open = (pullRequest) => loadPullRequest(forge, pullRequest, { mirrorDir }, host);
  return {
    async review() {
      const opened = await open(await forge.pullRequest(ref));
      const { subject } = opened;
      const review = await reviewCase({ subject, policy: await loadPolicy(subject, {}, host) }, null, {}, host);
      const { findings: standings } = await postReview(review, opened, {}, host);
      await learnFromPost(run, { reviewId: "r", review, standings, opened });
    },
    async close(state, model = null) {
      const pullRequest = { ...(await forge.pullRequest(ref)), state };
      await learnFromClose(run, { board: await openBoard(forge, ref, {}, host), pullRequest, open, model });
    },
    thread: async (path) => (await forge.threads(ref)).find((thread) => thread.path === path),
    findings: async () => Object.fromEntries((await findingsOn(db, pull)).map((row) => [row.path, row])),
    proposals: async () =>
      (await db.selectFrom("proposals").selectAll().orderBy("created_at").execute()).map((row) => ({
        ...row,
        ...draftIn(row),
      })),
  };
}

const outcomesOf = (findings) => Object.fromEntries(Object.values(findings).map((row) => [row.path, row.outcome]));

function apply(pr, { patch }) {
  const file = join(scratch(), "proposal.patch");
  writeFileSync(file, patch);
  pr.work.git("checkout", "-q", "main");
  pr.work.git("apply", file);
  return pr.pushBase({});
}

describe.each(FORGES)("on %s", (kind) => {
  const server = useForge(kind);
  const stores = useStore(kind === "github" ? STORES.at(-1) : "sqlite");

  test("each finding gets its outcome, and only a writer's thumbs count", async () => {
    const names = ["fixed", "dismissed", "ignored", "late", "renamed"];
    const head = Object.fromEntries(names.map((name) => [`${name}.js`, logs(name)]));
    const pr = await server.pullRequest({ base, head: { ...head, "kept.js": "var a;\n", "changed.js": "var b;\n" } });
    const { db } = await stores.open();
    const service = serviceFor(pr, db);
    await service.review();
    await pr.maintainer.reply(await service.thread("dismissed.js"), `@plumbline dismiss It prints ${TOKEN}`);
    await pr.outsider.reply(await service.thread("ignored.js"), "@plumbline dismiss not mine to say");
    await pr.maintainer.react(await service.thread("ignored.js"), "up");
    await pr.outsider.react(await service.thread("ignored.js"), "down");

    const row = { ...pullOf(pr.ref), open: 1, partial_runs: 0, commands: "[]", created_at: 0, updated_at: 0 };
    await db.insertInto("pulls").values(row).execute();
    await pollReactions(db, pr.forge, pr.ref.repository, pr.host);
    server.requests.length = 0;
    await pollReactions(db, pr.forge, pr.ref.repository, pr.host);
    expect(server.requests).toEqual([]);

    await pr.push({
      "fixed.js": "export {};\n",
      "changed.js": "let b;\n",
      "renamed.js": null,
      "moved.js": logs("renamed"),
    });
    await service.review();
    const reviewed = await service.findings();
    expect(reviewed["ignored.js"]).toMatchObject({ outcome: "open", thumbs_up: 1, thumbs_down: 0 });
    expect(reviewed["dismissed.js"]).toMatchObject({
      dismissed_by: "maintainer",
      reason: expect.stringMatching(/^It prints/),
    });

    await pr.push({ "late.js": "export {};\n" });
    await service.close("merged");
    await service.close("merged");
    const [findings, proposals] = [await service.findings(), await service.proposals()];
    expect(outcomesOf(findings)).toEqual({
      ...{ "fixed.js": "fixed", "dismissed.js": "dismissed", "ignored.js": "ignored", "late.js": "fixed" },
      ...{ "moved.js": "ignored", "kept.js": "ignored", "changed.js": "fixed" },
    });
    expect(proposals.map(({ edit }) => edit)).toEqual([
      { kind: "allowed-example", rule: "no-console", path: "dismissed.js", code: logs("dismissed") },
    ]);
    expect(JSON.stringify([findings, proposals])).not.toContain(TOKEN);
  });
});

describe("proposals", () => {
  const server = useForge("gitlab");
  const stores = useStore("sqlite");

  test("dismissals in one folder narrow the scope; the patch follows the file, and is seen to be applied", async () => {
    const paths = ["scripts/a.js", "scripts/b.js", "scripts/ci/c.js"];
    const pr = await server.pullRequest({ base, head: Object.fromEntries(paths.map((path) => [path, logs("f")])) });
    const { db } = await stores.open();
    const service = serviceFor(pr, db);
    await service.review();
    for (const path of paths) await pr.maintainer.reply(await service.thread(path), "@plumbline dismiss a script");
    await service.review();
    expect(await service.proposals()).toMatchObject([
      { state: "open", edit: { glob: "/scripts" }, evidence: paths.map(() => ({ words: "a script" })) },
    ]);
    await pr.pushBase({ ".review-rules.yaml": RULES.replace("the outage", "May").replaceAll("\n", "\r\n") });
    await service.review();
    await apply(pr, (await service.proposals())[0]);
    await service.review();
    expect(await service.proposals()).toMatchObject([{ state: "applied" }]);
  });

  test("a rejected proposal stays rejected, and closing without a merge ignores nothing", async () => {
    const pr = await server.pullRequest({ base, head: { "a.js": logs("a"), "b.js": logs("b") } });
    const { db } = await stores.open();
    const service = serviceFor(pr, db);
    await service.review();
    await pr.maintainer.resolve(await service.thread("a.js"));
    await service.review();
    await db.updateTable("proposals").set({ state: "rejected" }).execute();
    await service.close("closed");
    expect(await service.proposals()).toMatchObject([{ state: "rejected" }]);
    expect(outcomesOf(await service.findings())).toEqual({ "a.js": "dismissed", "b.js": "abandoned" });
  });

  const drafted = (pattern) => ({
    ...{ quote: COMMENT, id: "sql-parameters", name: "Pass SQL parameters", description: "", priority: "P0" },
    ...{ category: "security", scope: [], languages: ["javascript"], question: "" },
    triggers: [{ type: "ast-match", patterns: [pattern], options: "" }],
    flagged: [{ path: "a.js", before: "", code: pattern.replace(/\$(\w)/g, "x$1") }],
    allowed: [{ path: "a.js", before: "", code: GOOD }],
  });
  const plain = [{ rule: "never-build-sql-by-hand", written: { mode: "shadow", actions: [{ type: "llm-query" }] } }];

  test.each([
    ["no model", null, plain],
    [
      "a model",
      { rules: [drafted("$D.query($A + $B)")], skipped: [] },
      [{ rule: "sql-parameters", written: { mode: "shadow" } }],
    ],
    ["a model whose rule would have missed it", { rules: [drafted("exec($A + $B)")], skipped: [] }, []],
    ["a model that answers nonsense", raw(200, {}), plain],
  ])("what a writer caught becomes a shadow rule, with %s", async (_, reply, edits) => {
    const head = { "caught.js": BAD, "outsider.js": BAD, "unchanged.js": BAD, "flagged.js": logs("f") };
    const pr = await server.pullRequest({ base, head });
    const service = serviceFor(pr, (await stores.open()).db);
    await service.review();
    for (const path of Object.keys(head))
      await pr[path === "outsider.js" ? "outsider" : "maintainer"].startThread(path, 2, COMMENT);
    await pr.push({ "caught.js": GOOD, "outsider.js": GOOD, "flagged.js": GOOD });
    await service.close("merged", reply && (await openModel((await modelEndpoint(() => reply)).options, pr.host)));
    const proposals = await service.proposals();
    expect(proposals.map(({ edit }) => edit)).toMatchObject(edits);
    for (const proposal of proposals) {
      expect(proposal.evidence).toMatchObject([{ path: "caught.js", words: COMMENT, code: BAD, after: GOOD }]);
      await apply(pr, proposal);
    }
  });
});
