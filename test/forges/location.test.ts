import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePage, parseRemote } from "../../src/adapters/forges/location.ts";
import { configuredForges, openForge } from "../../src/app/forge.ts";
import { locatePullRequest } from "../../src/app/forge-location.ts";
import { PlumblineError } from "../../src/core/error.ts";
import { hostWith } from "../support/forges.ts";
import { cleanEnv, repository, scratch } from "../support/repository.ts";

// Nothing here sends a request: finding a forge only reads text.
const ENV = {
  GITHUB_API_URL: "https://hub.test/api/v3/",
  GITHUB_TOKEN: "a",
  GITLAB_URL: "https://forge.test/scm/",
  GITLAB_TOKEN: "b\r\n",
  GITEA_URL: "http://Tea.test:3000",
  GITEA_TOKEN: "c",
};
const short = ({ kind, url, hasCredentials }) => `${kind} ${url}${hasCredentials ? " with token" : ""}`;
const [HUB, LAB, TEA] = ["github https://hub.test", "gitlab https://forge.test/scm", "gitea http://tea.test:3000"].map(
  (each) => `${each} with token`,
);

describe("a page's URL", () => {
  test.each([
    ["https://hub.test/o/r/pull/7", HUB, "o/r"],
    ["HUB.test/o/r.js/pull/7/files?w=1#diff-1", HUB, "o/r.js"],
    ["https://hub.test/o/r/pull/7.diff", HUB, "o/r"],
    ["https://forge.test/scm/org/team/app/-/merge_requests/7/diffs", LAB, "org/team/app"],
    ["https://forge.test/scm/org/app/merge_requests/7", LAB, "org/app"],
    ["http://tea.test:3000/o/r/pulls/7#issuecomment-3", TEA, "o/r"],
    ["https://github.com/o/r/pull/7", "github https://github.com", "o/r"],
    ["https://gitlab.com/o/r/-/merge_requests/7", "gitlab https://gitlab.com", "o/r"],
  ])("%s", (url, expected, repository) => {
    const { server, id } = parsePage(url, ENV);
    expect([short(server), id]).toEqual([expected, { repository, number: 7 }]);
  });

  test.each([
    "http://hub.test/o/r/pull/7",
    "https://hub.test:8443/o/r/pull/7",
    "https://hub.test.other.test/o/r/pull/7",
    "https://hub.test@other.test/o/r/pull/7",
    "https://forge.test/scm2/o/r/-/merge_requests/7",
    "https://hub.test/o/r%2F..%2Fx/pull/7",
    "https://hub.test/o/r/issues/7",
    "twelve",
  ])("%s gets no token", (url) => {
    expect(() => parsePage(url, ENV)).toThrow(PlumblineError);
  });

  test("leads to a token only at the origin that it was set for", async () => {
    const part = fc.constantFrom("hub.test", "other.test", "/", "//", "@", ":", "\\", ".", "#", "?", "443", "o/r");
    await fc.assert(
      fc.property(fc.array(part, { maxLength: 5 }), (parts) => {
        const url = `https://${parts.join("")}/o/r/pull/7`;
        try {
          return parsePage(url, ENV).server.url === new URL(url).origin;
        } catch (error) {
          return error instanceof PlumblineError;
        }
      }),
      { numRuns: 2000 },
    );
  });
});

describe("a remote", () => {
  test.each([
    ["git@hub.test:o/r.git", HUB, "o/r"],
    ["hub.test:o/r", HUB, "o/r"],
    ["https://me:old@HUB.test/o/r.git/", HUB, "o/r"],
    ["git://hub.test/o/r.git", HUB, "o/r"],
    ["ssh://git@forge.test:2222/org/team/app.git", LAB, "org/team/app"],
    ["https://forge.test/scm/org/team/app.git", LAB, "org/team/app"],
    ["git+ssh://git@tea.test/o/r", TEA, "o/r"],
    ["http://tea.test:3000/o/r", TEA, "o/r"],
    ["ssh://git@ssh.github.com:443/o/r.git", "github https://github.com", "o/r"],
  ])("%s", (remote, expected, repository) => {
    const project = parseRemote(remote, ENV);
    expect([short(project.server), project.repository]).toEqual([expected, repository]);
  });

  test.each(["/srv/o/r.git", "../r", "C:\\o\\r", "file:///o/r", "git@other.test:o/r", "http://tea.test:9/o/r"])(
    "%s is on no forge",
    (remote) => {
      expect(parseRemote(remote, ENV)).toBeNull();
    },
  );
});

describe("finding a pull request", () => {
  const find = async (name, env, cwd) => {
    const { forge, id } = await locatePullRequest(name, hostWith(cleanEnv(env), cwd));
    return `${forge.url} ${id.repository} ${id.number}`;
  };
  const actions = (event) => {
    const path = join(scratch(), "event.json");
    writeFileSync(path, JSON.stringify(event));
    return {
      GITHUB_ACTIONS: "true",
      GITHUB_REPOSITORY: "o/r",
      GITHUB_SERVER_URL: "https://hub.test",
      GITHUB_EVENT_PATH: path,
    };
  };

  test("prefers upstream to a fork's origin, and follows insteadOf", async () => {
    const { dir, git } = repository();
    await expect(find("7", ENV, dir)).rejects.toThrow(/no remote/);
    git("remote", "add", "origin", "git@hub.test:me/r.git");
    await expect(find("7", {}, dir)).rejects.toThrow("No forge is configured for hub.test");
    expect(await find(" !7 ", ENV, dir)).toBe("https://hub.test me/r 7");
    git("config", "url.git@hub.test:.insteadOf", "hub:");
    git("remote", "add", "upstream", "hub:o/r");
    expect(await find(7, ENV, dir)).toBe("https://hub.test o/r 7");
  });

  test("takes the number from the CI job", async () => {
    expect(await find(true, actions({ pull_request: { number: 7 } }))).toBe("https://hub.test o/r 7");
    expect(await find(true, actions({ issue: { number: 8, pull_request: {} } }))).toBe("https://hub.test o/r 8");
    expect(await find("9", actions({}))).toBe("https://hub.test o/r 9");
    await expect(find(true, actions({ issue: { number: 8 } }))).rejects.toThrow(/not a pull request's CI job/);
    const gitlab = { GITLAB_CI: "true", CI_SERVER_URL: "https://forge.test/scm", CI_PROJECT_PATH: "me/r" };
    expect(await find(true, { ...gitlab, CI_MERGE_REQUEST_PROJECT_PATH: "a/b/r", CI_MERGE_REQUEST_IID: "7" })).toBe(
      "https://forge.test/scm a/b/r 7",
    );
  });

  test("does not take Gitea's runner, or its token, for GitHub's", async () => {
    const env = { ...actions({ pull_request: { number: 7 } }), GITEA_ACTIONS: "true", GITHUB_TOKEN: "a" };
    expect((await configuredForges(hostWith(env))).map(({ kind, url }) => [kind, url])).toEqual([
      ["gitea", "https://hub.test"],
    ]);
    expect(await configuredForges(hostWith({ ...env, GITEA_URL: "https://other.test" }))).toEqual([]);
    expect(await find(true, env)).toBe("https://hub.test o/r 7");
  });

  test("refuses a report whose parts disagree", async () => {
    const ref = { forge: "github", url: "https://hub.test/o/r/pull/7", repository: "o/other", number: 7 };
    await expect(openForge(ref, hostWith(ENV))).rejects.toThrow(/is not the page of o\/other#7/);
  });

  test.each([
    [{ GITEA_URL: "https://me:hunter2@tea.test" }, "GITEA_URL is not a server's address"],
    [{ GITHUB_TOKEN: "hunter2\nmore" }, "GITHUB_TOKEN holds a space or a character that no token has"],
    [{ GITHUB_APP_ID: "1" }, "GITHUB_APP_ID is set without the App's private key"],
    [
      { GITHUB_APP_ID: "1", GITHUB_APP_PRIVATE_KEY_FILE: "hunter2" },
      "Could not read the GitHub App's private key (ENOENT)",
    ],
  ])("names a bad setting without quoting it: %j", async (env, message) => {
    await expect(configuredForges(hostWith(env))).rejects.toMatchObject({ message });
  });
});
