import { describe, expect, test } from "vitest";
import { agent, BWRAP, EVAL, MEND, PARSED, pathWith, rules } from "../fix/project.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { modelEndpoint } from "../support/model-endpoint.ts";
import { reviewer } from "../support/replies.ts";
import { scratch } from "../support/repository.ts";
import { eventually, startService } from "../support/service.ts";
import { WEBHOOK_SECRET } from "../support/service-process.ts";
import { useStore } from "../support/stores.ts";
import { saidOn, statusOf } from "./shop.ts";

describe.skipIf(!FORGES.includes("gitea") || !BWRAP)("on a real Gitea, with its own webhooks", () => {
  const server = useForge("gitea");
  const stores = useStore("sqlite");

  /** Opens a pull request in a repository that has the webhook. */
  async function open(head, args, env = {}) {
    const earlier = await server.pullRequest({ base: rules(), head: { "notes.txt": "Opened before the webhook.\n" } });
    const { repository } = earlier.ref;
    const service = await startService({
      env: { ...earlier.env, PATH: pathWith(BWRAP), TMPDIR: scratch(), ...env },
      args: ["--fix-repos", repository, ...args],
    });
    await server.addWebhook(repository, `${service.url}/webhook`, WEBHOOK_SECRET);
    const pr = await earlier.another({ head });
    return { pr, service, db: (await stores.open({ dataDir: service.dataDir })).db };
  }

  test("opening a pull request leads to review, fix, push, a new review, and a stop", async () => {
    const edits = [{ path: "src/a.js", find: "eval(", replace: "JSON.parse(" }];
    const answers = reviewer();
    const model = await modelEndpoint((request) =>
      request.body.response_format.json_schema.schema.properties.edits
        ? { read: [], search: [], edits, message: "[1] fixed: Parsed it." }
        : answers(request),
    );
    const { pr, service, db } = await open({ "src/a.js": EVAL }, [], model.env);
    await eventually(() => expect(service.logged("Fix ended")).toHaveLength(2));
    await service.idle();
    await pr.pull();
    expect(`${pr.work.git("show", `${pr.branch}:src/a.js`)}\n`).toBe(PARSED);
    expect(service.logged("Fix ended").map(({ delivery }) => delivery)).toEqual(["pushed", "nothing"]);
    expect(service.logged("Review posted")).toMatchObject([
      { verdict: "needs-changes" },
      { verdict: "pass", head: await pr.head() },
    ]);
    expect((await statusOf(pr)).state).toBe("success");
    expect((await saidOn(pr)).filter((body) => body.includes("Parsed it"))).toHaveLength(1);
    expect(await db.selectFrom("findings").select(["rule", "outcome"]).execute()).toEqual([
      { rule: "eval", outcome: "fixed" },
    ]);
    const [first] = await db.selectFrom("reviews").select("fix_rounds").orderBy("created_at").execute();
    expect(JSON.parse(first.fix_rounds)).toMatchObject([{ delivery: "pushed", rounds: 1 }]);
    // The fixer's requests draw on the daily budget too.
    const prompted = model.requests.reduce((sum, { system, prompt }) => sum + (system + prompt).length / 4, 0);
    expect((await db.selectFrom("token_use").select("tokens").executeTakeFirst()).tokens).toBeGreaterThan(prompted);
  });

  test("a fixer that never gets there stops after two rounds, and people take over by comment", async () => {
    const fixer = agent(`${MEND}\nif asked c.js; then echo "// $(ls $notes | wc -l)" >> src/c.js; fi`);
    const { pr, service, db } = await open({ "src/a.js": EVAL, "src/c.js": "eval(input);\n" }, fixer.args);
    await eventually(async () => expect((await saidOn(pr)).join()).toContain("reached its limit"));
    await service.idle();
    expect(Math.max(...service.logged("Fix ended").map(({ roundsUsed }) => roundsUsed))).toBe(2);
    expect(fixer.prompts().filter((prompt) => prompt.includes("src/c.js"))).toHaveLength(2);
    expect((await statusOf(pr)).state).toBe("failure");

    const thread = (await pr.forge.threads(pr.ref)).find(({ path }) => path === "src/c.js");
    await pr.maintainer.reply(thread, "@plumbline dismiss the input is a constant");
    await eventually(async () => expect((await statusOf(pr)).state).toBe("success"));
    await pr.maintainer.comment("@plumbline fix");
    await eventually(async () => expect((await saidOn(pr)).join()).toContain("There is nothing to fix"));
    await server.api("maintainer", "POST", `/repos/${pr.ref.repository}/pulls/${pr.ref.number}/merge`, { Do: "merge" });
    await eventually(async () => expect(await db.selectFrom("pulls").select("open").execute()).toEqual([{ open: 0 }]));
    expect(await db.selectFrom("findings").select(["outcome", "reason"]).orderBy("path").execute()).toEqual([
      { outcome: "fixed", reason: null },
      { outcome: "dismissed", reason: "the input is a constant" },
    ]);
    expect(service.logs.filter(({ level }) => level === "error" || level === "warn")).toEqual([]);
  });
});
