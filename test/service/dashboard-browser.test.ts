import { once } from "node:events";
import { readFileSync } from "node:fs";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { mount } from "hono/mount";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createDashboard } from "../../src/service/dashboard/app.tsx";
import { failJob, findingRow, insert, proposalRow, reviewRow } from "../support/history.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { finding } from "../support/records.ts";
import { useStore } from "../support/stores.ts";

const CHROMIUM = outsideProgram("chromium");
const TOKEN = ["open", "sesame", "123456"].join("-");
const MARKUP = `"><b class="injected">bold</b></pre></title>${"W".repeat(200)}`;

describe.skipIf(!CHROMIUM)("in Chromium, behind a proxy's path", () => {
  const stores = useStore("sqlite");
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM });
  });
  afterAll(() => browser.close());

  async function visit(store, first, options = {}) {
    const service = new Hono().route("/dashboard", createDashboard({ store, token: TOKEN }));
    const proxy = new Hono().all("/tools/review/*", mount(service.fetch));
    const server = serve({ fetch: proxy.fetch, hostname: "127.0.0.1", port: 0 });
    await once(server, "listening");
    const context = await browser.newContext(options);
    onTestFinished(() => context.close().then(() => server.close()));
    const page = await context.newPage();
    const base = `http://127.0.0.1:${server.address().port}/tools/review/dashboard`;
    const faults = [];
    page.on("console", (message) => /status of 401/.test(message.text()) || faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(base) || faults.push(request.url()));
    await page.goto(base + first);
    await page.getByLabel("Dashboard token").fill(TOKEN);
    const press = (name, role = "button") =>
      Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).first().click()]);
    await press("Sign in");
    return { page, context, base, faults, press };
  }

  test("a person signs in, retries a job, marks a finding, takes a patch and signs out", async () => {
    const store = await stores.open();
    const [shadow, proposal] = [finding(), proposalRow()];
    await insert(store.db, "reviews", [reviewRow({ report: { shadow: [shadow] } })]);
    await insert(store.db, "findings", [findingRow({ id: shadow.id, shadow: 1 })]);
    await insert(store.db, "proposals", [proposal]);
    await failJob(store.queue, "The forge is down");
    const { page, context, base, faults, press } = await visit(store, "");
    expect(page.url()).toBe(`${base}/overview`);
    expect(await context.cookies()).toMatchObject([{ httpOnly: true, path: "/tools/review/dashboard" }]);
    expect(await page.getByRole("img", { name: /Tokens|Latency/ }).count()).toBe(2);

    await press("See why, and retry", "link");
    await press("Retry");
    expect(await page.locator("h2").allInnerTexts()).toEqual(["Waiting 1"]);

    await press("Reviews", "link");
    await page.getByLabel("Repository").selectOption("acme/shop");
    await press("Show");
    await press("Add coupons to the checkout", "link");
    for (const label of ["wrong", null, "wrong"]) {
      await press("False alarm");
      expect(await store.db.selectFrom("findings").select("label").execute()).toEqual([{ label }]);
      expect(await page.getByRole("button", { pressed: true }).count()).toBe(label ? 1 : 0);
    }

    await press("Proposals", "link");
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download patch").click()]);
    expect(readFileSync(await download.path(), "utf8")).toBe(proposal.patch);
    await press("Reject");
    expect(await page.getByText("Nothing to decide").count()).toBe(1);
    await press("Sign out");
    expect(await page.title()).toBe("Sign in · Plumbline");
    expect(faults).toEqual([]);
  });

  test("others' text stays text, and fits a phone in the dark", async () => {
    const store = await stores.open();
    const texts = { title: MARKUP, path: MARKUP, quote: MARKUP, rule: MARKUP };
    const found = finding({ ...texts, detail: `\`${MARKUP}\``, suggestion: MARKUP });
    const report = {
      summary: MARKUP,
      notices: [MARKUP],
      violations: [found],
      withheld: [{ ...found, reason: MARKUP }],
    };
    const fix_rounds = JSON.stringify([{ rounds: 2, patch: MARKUP, outcomes: [{ ...texts, state: "fixed" }] }]);
    const url = "javascript:void 0";
    await insert(store.db, "reviews", [reviewRow({ id: "r", title: MARKUP, url, report, fix_rounds })]);
    await insert(store.db, "findings", [findingRow({ ...texts, url, dismissed_by: MARKUP, reason: MARKUP })]);
    await insert(store.db, "proposals", [proposalRow({ patch: MARKUP, branch: MARKUP, draft: { title: MARKUP } })]);
    await failJob(store.queue, MARKUP);
    const phone = { colorScheme: "dark", viewport: { width: 390, height: 800 } };
    const { page, base, faults } = await visit(store, "/review?id=r", phone);
    expect(await page.locator("h2").allInnerTexts()).toEqual(["Blocking 1", "Fix rounds", "Withheld 1"]);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(16, 19, 26)");
    const rule = `rule?repository=acme/shop&forge=gitea&source=rule&shadow=0&rule=${encodeURIComponent(MARKUP)}`;
    for (const name of ["review?id=r", "queue", "reviews", "rules", rule, "proposals"]) {
      await page.goto(`${base}/${name}`);
      expect(await page.locator("main").innerText(), name).toContain(MARKUP);
      expect(await page.locator('.injected, [href^="javascript"]').count(), name).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(390);
    }
    expect(faults).toEqual([]);
  });
});
