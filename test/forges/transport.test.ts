import { afterEach, describe, expect, test, vi } from "vitest";
import { createApi } from "../../src/adapters/forges/api.ts";
import { openForge } from "../../src/app/forge.ts";
import { hostWith } from "../support/forges.ts";
import { jsonServer, sendJson } from "../support/loopback.ts";

describe("waiting", () => {
  afterEach(() => vi.useRealTimers());

  /** An API over scripted replies, the last of which repeats. `sent` has each request's time on a fake clock, in seconds. */
  function scripted(replies, signal = new AbortController().signal) {
    vi.useFakeTimers({ now: 0 });
    const sent = [];
    const exchange = async () => {
      const [status, headers = {}, data = {}] = replies[Math.min(sent.length, replies.length - 1)];
      sent.push(Date.now() / 1000);
      return { status, headers: new Headers(headers), data };
    };
    const options = {
      name: "Forge",
      tokenAdvice: "",
      url: "https://forge.test",
      exchange,
      authorization: async () => "Bearer s3cret",
    };
    const api = createApi(options, { signal, progress() {} });
    const start = (method) =>
      api.send(method, "/x").then(
        () => "sent",
        (error) => error,
      );
    const send = async (method) => (await Promise.all([start(method), vi.runAllTimersAsync()]))[0];
    return { sent, start, send };
  }

  test.each([
    ["Retry-After in seconds", [429, { "retry-after": "30" }], 30],
    ["Retry-After as a date", [403, { "retry-after": new Date(45_000).toUTCString() }], 45],
    [
      "a reset time on the server's clock",
      [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1020", date: new Date(1e6).toUTCString() }],
      20,
    ],
    ["a secondary limit that names no time", [403, {}, { message: "You have exceeded a secondary rate limit" }], 60],
  ])("honours %s", async (_, limited, seconds) => {
    const { send, sent } = scripted([limited, [201]]);
    expect([await send("POST"), sent]).toEqual(["sent", [0, seconds]]);
  });

  test("holds other requests back during a limit, and gives up after three waits", async () => {
    const { start, send, sent } = scripted([[429, { "retry-after": "60" }], [200]]);
    const first = start("POST");
    await vi.advanceTimersByTimeAsync(1000);
    expect([await send("GET"), await first, sent]).toEqual(["sent", "sent", [0, 60, 60]]);
    const endless = scripted([[429, { "retry-after": "60" }]]);
    expect([(await endless.send("POST")).kind, endless.sent]).toEqual(["rate-limited", [0, 60, 120, 180]]);
  });

  test.each([
    ["GET", 502, "unavailable", 4],
    ["POST", 502, "uncertain", 1],
    ["PATCH", 408, "uncertain", 1],
    ["POST", 403, "refused", 1],
    ["GET", 401, "unauthorized", 1],
    ["GET", 406, "rejected", 1],
  ])("%s answered %i is %s after %i tries", async (method, status, kind, tries) => {
    const { send, sent } = scripted([[status, {}, { message: "no\u001b[2J s3cret" }]]);
    expect(await send(method)).toMatchObject({
      kind,
      status,
      message: `Forge answered ${status} to ${method} /x: no [2J …`,
    });
    expect(sent).toHaveLength(tries);
  });

  test("gives up on a write that is never answered, without sending it again", async () => {
    vi.useFakeTimers();
    const exchange = vi.fn(
      (_, signal) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
    );
    const api = createApi(
      { name: "Forge", url: "https://forge.test", exchange, authorization: async () => null },
      hostWith({}),
    );
    const [error] = await Promise.all([api.send("POST", "/x").catch((each) => each), vi.runAllTimersAsync()]);
    expect(error).toMatchObject({ kind: "uncertain", message: "Forge did not answer POST /x: nothing came in 60 s" });
    expect(exchange).toHaveBeenCalledOnce();
  });

  test("stops waiting when the run is cancelled", async () => {
    const controller = new AbortController();
    const { start, sent } = scripted([[429, { "retry-after": "60" }]], controller.signal);
    const outcome = start("GET");
    await vi.advanceTimersByTimeAsync(1000);
    controller.abort("stopped");
    expect([await outcome, sent]).toEqual(["stopped", [0]]);
  });
});

const SHAPES = {
  github: ["GITHUB_API_URL", "GITHUB_TOKEN", "pull"],
  gitlab: ["GITLAB_URL", "GITLAB_TOKEN", "-/merge_requests"],
  gitea: ["GITEA_URL", "GITEA_TOKEN", "pulls"],
};
const ID = { repository: "o/r", number: 1 };

async function forgeAt(kind, origin, extra = {}) {
  const [url, token, page] = SHAPES[kind];
  return openForge(
    { forge: kind, url: `${origin}/o/r/${page}/1`, ...ID },
    hostWith({ [url]: origin, [token]: "t", ...extra }),
  );
}

describe.each(Object.keys(SHAPES))("requests to %s", (kind) => {
  const user = { id: 1, login: "me", username: "me", type: "User" };

  test("follow neither a redirect nor a page link to another origin", async () => {
    const seen = [];
    const elsewhere = await jsonServer((request, response) => seen.push(request) && sendJson(response, 200, []));
    const comment = {
      id: 1,
      user,
      author: user,
      body: "x",
      html_url: "",
      created_at: "2026-01-01T08:00:00+08:00",
      system: false,
    };
    const forge = await forgeAt(
      kind,
      await jsonServer(({ path }, response) => {
        if (path.endsWith("/user")) return sendJson(response, 307, {}, { location: `${elsewhere}/user` });
        // It also ignores `page`, and so would never end.
        sendJson(response, 200, [comment], { link: `<${elsewhere}/next>; rel="next"` });
      }),
    );
    await expect(forge.self()).rejects.toMatchObject({
      kind: "rejected",
      message: expect.stringContaining("redirects to"),
    });
    expect(await forge.comments(ID)).toMatchObject([{ id: "1", createdAt: "2026-01-01T00:00:00.000Z" }]);
    expect(seen).toEqual([]);
  });

  test("take neither a sign-in page nor a redirected write for success", async () => {
    const forge = await forgeAt(
      kind,
      await jsonServer(({ method }, response) => {
        if (method === "GET") response.writeHead(200, { "content-type": "text/html" }).end("<html>Sign in</html>");
        else sendJson(response, 302, {}, { location: "/login" });
      }),
    );
    await expect(forge.comments(ID)).rejects.toThrow(/did not answer as/);
    await expect(forge.editComment(ID, "1", "x")).rejects.toMatchObject({ kind: "rejected", status: 302 });
    await expect(forge.issue("o/../../admin", 1)).rejects.toThrow(/not a repository's name/);
  });

  test("go through the proxy", async () => {
    const origin = await jsonServer((_, response) => sendJson(response, 404, {}));
    const seen = [];
    const proxy = await jsonServer(({ path }, response) => seen.push(path) && sendJson(response, 200, user));
    expect((await (await forgeAt(kind, origin, { HTTP_PROXY: proxy })).self()).login).toBe("me");
    expect(seen).toEqual([expect.stringMatching(`^${origin}/api/v./user$`)]);
  });
});

test.each([
  ["1.25.5", false, "/reviews"],
  ["14.0.1+gitea-1.22.0", false, "/reviews"],
  ["1.26.0", true, "/reviews"],
  ["1.27.0+dev-12", true, "/comments/5/replies"],
])("a Gitea of version %s is asked only for what it has", async (version, resolves, replyRoute) => {
  const writes = [];
  const origin = await jsonServer(({ method, path }, response) => {
    if (method === "GET") return sendJson(response, 200, path.endsWith("/version") ? { version } : []);
    writes.push(path.replace("/api/v1/repos/o/r/pulls", ""));
    sendJson(response, 200, { id: 1, user: null, comments_count: 1 });
  });
  const forge = await forgeAt("gitea", origin);
  const thread = { id: "5", path: "a", side: "new", line: 1, commit: null };
  await forge.reply(ID, thread, "x");
  expect((await forge.capabilities()).resolve).toBe(resolves);
  await forge.resolve(ID, thread).catch(() => {});
  expect(writes).toEqual([`/1${replyRoute}`, ...(resolves ? ["/comments/5/resolve"] : [])]);
});
