import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { plumbline } from "../support/cli.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { scratch } from "../support/repository.ts";
import { eventually, startService } from "../support/service.ts";
import { WEBHOOK_SECRET } from "../support/service-process.ts";

const TOKEN = ["open", "sesame", "123456"].join("-");
const RULES = "rules:\n  - id: no-console # ours\n    triggers: [{ type: ast-match, pattern: console.log($$$) }]\n";

describe.skipIf(!FORGES.includes("gitea"))("through the built command, on a real Gitea", () => {
  const server = useForge("gitea");

  test("a dismissal and a merge become outcomes, and patches that apply", { timeout: 120_000 }, async () => {
    const earlier = await server.pullRequest({
      base: { ".review-rules.yaml": RULES },
      head: { "notes.txt": "Soon\n" },
    });
    const { repository } = earlier.ref;
    const service = await startService({ env: { ...earlier.env, PLUMBLINE_DASHBOARD_TOKEN: TOKEN } });
    const read = async (page) =>
      (await fetch(`${service.url}/dashboard/${page}`, { headers: { authorization: `Bearer ${TOKEN}` } })).text();
    const rule = `rule?repository=${repository}&forge=gitea&source=rule&rule=no-console&shadow=0`;
    const shows = (page, text) => eventually(async () => expect(await read(page)).toContain(text));
    await server.addWebhook(repository, `${service.url}/webhook`, WEBHOOK_SECRET);
    const head = {
      "cli.js": "console.log(usage);\n",
      "api.js": "console.log(user);\n",
      "id.js": "if (a == b) go();\n",
    };
    const pr = await earlier.another({ head });
    await shows(rule, ">Open<");

    const thread = async (path) => (await pr.forge.threads(pr.ref)).find((each) => each.path === path);
    const [, id] = /id="f-\d+-(\w+)"(?:(?!<article).)*cli\.js/s.exec(await read(rule));
    await pr.maintainer.comment(`@plumbline dismiss ${id} A command has to print`);
    await shows(rule, ">Dismissed<");
    expect(await read(rule)).toContain("by maintainer</a>: A command has to print");

    await pr.maintainer.react(await thread("api.js"), "up");
    await pr.maintainer.startThread("id.js", 1, "Always compare strictly");
    await pr.push({ "id.js": "if (a === b) go();\n" });
    await pr.pushBase({ ".review-rules.yaml": `${RULES}    priority: P2\n` });
    const merge = `/repos/${repository}/pulls/${pr.ref.number}/merge`;
    await eventually(() => server.api("maintainer", "POST", merge, { Do: "squash", delete_branch_after_merge: true }));
    await shows("proposals", "New rule: Always compare strictly");
    expect(await read(rule)).toMatch(/>Ignored at merge<.*?>1 up</s);

    await pr.git(["fetch", "-q", "origin", "main"]);
    const patches = [...(await read("proposals")).matchAll(/href="(patch\?id=\w+)"/g)];
    expect(patches).toHaveLength(2);
    for (const [, page] of patches) {
      const file = join(scratch(), "proposal.patch");
      writeFileSync(file, await read(page));
      pr.work.git("reset", "-q", "--hard", "FETCH_HEAD");
      pr.work.git("apply", file);
      expect(await plumbline(pr.work, ["rules", "validate"])).toMatchObject({ code: 0 });
    }
    expect(JSON.stringify(service.logs)).not.toMatch(/sesame|Could not learn/);
  });

  test("with no token there is no dashboard", async () => {
    const { url } = await startService({ env: server.env(server.tokens.bot) });
    for (const page of ["", "/overview", "/style.css"])
      expect((await fetch(`${url}/dashboard${page}`)).status).toBe(404);
  });
});
