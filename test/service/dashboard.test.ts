import { Hono } from "hono";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createDashboard } from "../../src/service/dashboard/app.tsx";
import { ruleTotals, trendOf } from "../../src/service/dashboard/totals.ts";
import { acceptanceOf, adviceFor, judgementOf, tallyOf } from "../../src/service/learning/acceptance.ts";
import { dayOf } from "../../src/service/store/token-use.ts";
import { DAY, failJob, findingRow, findingRows, insert, PULL, proposalRow, reviewRow } from "../support/history.ts";
import { STORES, useStore } from "../support/stores.ts";

const TOKEN = ["open", "sesame", "123456"].join("-");
const PAGES = ["overview", "queue", "reviews", "rules", "proposals"];

function clientOf(store, token = TOKEN) {
  const app = new Hono().route("/dashboard", createDashboard({ store, token }));
  const bearer = { authorization: `Bearer ${TOKEN}` };
  const get = (page, headers = bearer, env = {}) => app.request(`/dashboard/${page}`, { headers }, env);
  const post = (page, fields, headers = bearer) =>
    app.request(`/dashboard/${page}`, { method: "POST", headers, body: new URLSearchParams(fields) });
  const signIn = async () => ({
    cookie: (await post("login", { token: TOKEN }, {})).headers.get("set-cookie").split(";")[0],
  });
  return { app, get, post, signIn, html: async (page, headers) => (await get(page, headers)).text() };
}

function later(ms) {
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + ms);
  onTestFinished(() => clock.mockRestore());
}

describe("access", () => {
  const stores = useStore("sqlite");

  test("nothing is shown or done without the token, and a URL cannot carry it", async () => {
    const store = await stores.open();
    await insert(store.db, "reviews", [reviewRow({ id: "one" })]);
    const { get, post } = clientOf(store);
    for (const page of [...PAGES, "review?id=one", "report?id=one", "patch?id=x", "rule", `reviews?token=${TOKEN}`]) {
      const response = await get(page, {});
      expect(response.status, page).toBe(401);
      expect(await response.text()).not.toMatch(/coupons|acme|sesame/);
      expect(response.headers.get("content-security-policy")).toContain("default-src 'none'");
    }
    for (const page of ["retry", "mark", "reject", "restore"]) expect((await post(page, {}, {})).status).toBe(401);
  });

  test("a session is a signed cookie that ends with time or with the token", async () => {
    const store = await stores.open();
    const { get, post, signIn } = clientOf(store);
    const response = await post(
      "login",
      { token: ` ${TOKEN}\n`, back: "rules?days=7" },
      { "x-forwarded-proto": "https" },
    );
    expect(response.headers.get("location")).toBe("rules?days=7");
    expect(response.headers.get("set-cookie")).toMatch(/; HttpOnly; Secure; SameSite=Lax$/);
    expect(response.headers.get("set-cookie")).not.toContain(TOKEN);
    const session = await signIn();
    expect((await get("queue", session)).status).toBe(200);
    expect((await get("queue", { cookie: session.cookie.replace("=1", "=9") })).status).toBe(401);
    expect((await clientOf(store, "another").get("queue", session)).status).toBe(401);
    later(DAY);
    expect((await get("queue", session)).status).toBe(401);
  });

  test.each(["//elsewhere.invalid", "https://elsewhere.invalid", "../metrics", "a\r\nb"])(
    "never returns to %j",
    async (back) => {
      const { post } = clientOf(await stores.open());
      expect((await post("login", { token: TOKEN, back }, {})).headers.get("location")).toBe("overview");
    },
  );

  test("ten wrong tokens shut an address out for a minute, but no session and no other address", async () => {
    const { get, post, signIn } = clientOf(await stores.open());
    const session = await signIn();
    for (let attempt = 0; attempt < 5; attempt++) {
      expect((await post("login", { token: "wrong" }, {})).status).toBe(401);
      expect((await get("queue", { authorization: "Bearer wrong" })).status).toBe(401);
    }
    expect((await post("login", { token: TOKEN }, {})).status).toBe(429);
    expect((await get("queue")).status).toBe(429);
    expect((await get("queue", session)).status).toBe(200);
    expect((await get("queue", undefined, { incoming: { socket: { remoteAddress: "other" } } })).status).toBe(200);
    later(61_000);
    expect((await get("queue")).status).toBe(200);
  });

  test("an action needs its own session's form key, from this site", async () => {
    const store = await stores.open();
    await insert(store.db, "proposals", [proposalRow({ id: "p" })]);
    const { post, html, signIn } = clientOf(store);
    const session = await signIn();
    const key = /name="key" value="(\w+)"/.exec(await html("proposals", session))[1];
    expect((await post("reject", { id: "p" }, session)).status).toBe(403);
    expect((await post("reject", { id: "p", key }, await signIn())).status).toBe(403);
    expect((await post("reject", { id: "p", key }, { ...session, "sec-fetch-site": "same-site" })).status).toBe(403);
    expect((await post("reject", { id: "p", key, pad: "x".repeat(20_000) }, session)).status).toBe(413);
    expect((await post("reject", { id: "p", key }, session)).status).toBe(303);
  });

  test.each([
    ["", "dashboard/overview"],
    ["/", "overview"],
    ["/rules/", "../rules"],
  ])("/dashboard%s leads to a page", async (path, location) => {
    const { app } = clientOf(await stores.open());
    expect((await app.request(`/dashboard${path}`)).headers.get("location")).toBe(location);
  });
});

describe.each(STORES)("pages on %s", (kind) => {
  const stores = useStore(kind);

  test("an empty store and odd parameters give pages, not failures", async () => {
    const { get, post } = clientOf(await stores.open());
    for (const page of PAGES) {
      for (const query of ["", "?page=-1&days=x", "?page=1e99&repository=%00'", "?page=999999"]) {
        const response = await get(page + query);
        expect(response.status, page + query).toBe(200);
        expect(await response.text()).toContain('class="card empty"');
      }
    }
    for (const page of ["review?id=%00", "rule?rule=x", "patch", "report", "nothing"]) {
      expect((await get(page)).status, page).toBe(404);
    }
    expect((await post("retry", { id: "no such job" })).status).toBe(404);
    expect((await post("mark", { ...PULL, number: 1e12, id: "x", label: "right" })).status).toBe(400);
  });

  test("reviews are paged and filtered by repository", async () => {
    const store = await stores.open();
    const rows = Array.from({ length: 60 }, (_, index) =>
      reviewRow({ title: `T${index}`, repository: index % 2 ? "acme/shop" : "acme/api", created_at: 1000 + index }),
    );
    await insert(store.db, "reviews", rows);
    const { html } = clientOf(store);
    const titles = async (page) => [...(await html(page)).matchAll(/>T(\d+)</g)].map(([, number]) => Number(number));
    expect(await titles("reviews")).toEqual(Array.from({ length: 25 }, (_, index) => 59 - index));
    expect(await titles("reviews?repository=ACME/api&page=2")).toEqual([8, 6, 4, 2, 0]);
    expect(await html("reviews?repository=acme/api")).toContain("reviews?repository=acme%2Fapi&amp;page=2");
  });

  test("the trend sums tokens, ranks latencies and leaves out shadow findings and other repositories", async () => {
    const { db } = await stores.open();
    const created_at = Date.now() - 2 * DAY;
    const rows = Array.from({ length: 20 }, (_, index) => reviewRow({ created_at, latency_ms: index + 1 }));
    await insert(db, "reviews", [...rows, reviewRow({ created_at, repository: "acme/api" })]);
    const findings = [{ outcome: "fixed" }, { outcome: "ignored" }, {}, { outcome: "fixed", shadow: 1 }];
    await insert(
      db,
      "findings",
      findings.map((each) => findingRow({ ...each, created_at })),
    );
    const charged = { forge: "gitea", day: dayOf(created_at), tokens: 230_000 };
    await insert(
      db,
      "token_use",
      ["acme/shop", "acme/api"].map((repository) => ({ ...charged, repository })),
    );
    const buckets = await trendOf(db, { repository: "acme/shop", days: 7 });
    expect(buckets.map(({ otherTokens }) => otherTokens)).toEqual([0, 0, 0, 0, 30_000, 0, 0]);
    expect(buckets.map(({ reviews }) => reviews)).toEqual([0, 0, 0, 0, 20, 0, 0]);
    expect(buckets[4]).toMatchObject({ promptTokens: 180_000, replyTokens: 20_000, median: 10, slow: 19 });
    expect(buckets.map(({ tally }) => acceptanceOf(tally)).slice(3, 5)).toEqual([null, 0.5]);
  });

  test("a mark earns a shadow rule its enforcement, and the advice ends once it is enforced", async () => {
    const store = await stores.open();
    const old = { shadow: 1, created_at: Date.now() - DAY };
    await insert(store.db, "reviews", [reviewRow()]);
    await insert(store.db, "findings", [
      ...findingRows(28, { ...old, label: "right" }),
      findingRow({ ...old, id: "f" }),
    ]);
    const { html, post } = clientOf(store);
    expect(await html("rule?repository=acme/shop&forge=gitea&source=rule&rule=no-console&shadow=1")).toContain(
      "Mark 1 more finding",
    );
    await post("mark", { ...PULL, id: "f", label: "right" });
    expect(await html("rules")).toContain("Has earned enforcement");
    await insert(store.db, "findings", [findingRow(), findingRow({ source: "model", rule: null, title: "Own" })]);
    const totals = await ruleTotals(store.db, { repository: "acme/shop", days: 30 });
    expect(totals.find(({ shadow }) => shadow).advice).toBeNull();
    expect(await html("rule?repository=acme/shop&forge=gitea&source=model&shadow=0")).toContain("Own");
  });

  test("a failed job is retried, and a patch is downloaded byte for byte, rejected and restored", async () => {
    const store = await stores.open();
    const proposal = proposalRow();
    await insert(store.db, "proposals", [proposal]);
    await failJob(store.queue, "The forge is down");
    const { html, post } = clientOf(store);
    const queue = await html("queue");
    expect(queue).toContain("The forge is down");
    await post("retry", { id: /name="id" value="(.+?)"/.exec(queue)[1] });
    expect(await store.queue.counts()).toMatchObject({ waiting: 1, failed: 0 });
    expect(await html(`patch?id=${proposal.id}`)).toBe(proposal.patch);
    await post("reject", { id: proposal.id });
    expect(await html("proposals")).toContain("Nothing to decide");
    expect(await html("proposals?state=settled")).toContain("Take scripts out");
    await post("restore", { id: proposal.id });
    expect(await html("proposals")).toContain("Take scripts out");
  });
});

describe("advice", () => {
  const [fixed, dismissed, ignored] = ["fixed", "dismissed", "ignored"].map((outcome) => ({ outcome }));
  const [right, wrong] = [{ label: "right" }, { label: "wrong" }];

  test.each([
    ["earned", 1, [29, right]],
    ["earned", 1, [45, right], [1, wrong]],
    ["earned", 1, [9600, right], [400, wrong]],
    ["needs-marks", 1, [44, right], [1, wrong]],
    ["needs-marks", 1, [28, right], [100, fixed]],
    ["not-ready", 1, [19, right], [1, wrong]],
    ["not-ready", 1, [9, right], [1, wrong], [500, fixed]],
    ["needs-marks", 1, [500, fixed], [500, ignored]],
    ["noisy", 0, [8, fixed], [2, dismissed]],
    ["healthy", 0, [9, fixed], [1, dismissed]],
    ["too-few", 0, [9, dismissed]],
    ["unheeded", 0, [2, fixed], [18, ignored]],
  ])("is %s, with shadow %i, for %j and %j", (advice, shadow, ...groups) => {
    const tally = tallyOf(groups.map(([count, signals]) => ({ ...findingRow({ ...signals, shadow }), count })));
    expect(adviceFor(tally, shadow === 1)).toBe(advice);
  });

  test("a mark outweighs thumbs, and thumbs outweigh the outcome", () => {
    expect(judgementOf(findingRow({ ...fixed, thumbs_down: 1 }))).toBe("wrong");
    expect(judgementOf(findingRow({ ...dismissed, thumbs_up: 2, thumbs_down: 1 }))).toBe("right");
    expect(judgementOf(findingRow({ ...fixed, ...wrong, thumbs_up: 3 }))).toBe("wrong");
  });
});
