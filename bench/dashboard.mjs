// Times the dashboard's pages over 100,000 reviews: node bench/dashboard.mjs [PATH_TO_POSTGRES]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { Hono } from "hono";
import { sql } from "kysely";

const REVIEWS = 100_000;
const BATCH = 2000;
const RUNS = 5;
const PARTS = [
  ...["src/service/store/store.ts", "src/service/dashboard/app.tsx"],
  ...["test/support/history.ts", "test/support/postgres-process.ts"],
];
const stdin = { contents: PARTS.map((path) => `export * from "./${path}";`).join(""), resolveDir: "." };
const outfile = "node_modules/.cache/plumbline-dashboard-bench.mjs";
await build({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
const { openStore, createDashboard, startPostgres, DAY, findingRow, insert, reviewRow } = await import(`../${outfile}`);

const postgres = process.argv[2] ? await startPostgres(process.argv[2]) : null;
const dataDir = mkdtempSync(join(tmpdir(), "plumbline-bench-"));
const store = await openStore({ dataDir, databaseUrl: await postgres?.database() }, console.error);
try {
  // Over 180 days and 20 repositories, of which the first has half. Each review has three findings of 50 rules.
  for (let start = 0; start < REVIEWS; start += BATCH) {
    const places = Array.from({ length: BATCH }, (_, index) => start + index).map((number) => ({
      number,
      repository: `acme/app${number % 2 ? 0 : 1 + ((number >> 1) % 19)}`,
      created_at: Math.round(Date.now() - (1 - number / REVIEWS) * 180 * DAY),
    }));
    const report = { summary: "x".repeat(3000) };
    const reviews = places.map((place) => reviewRow({ ...place, report, latency_ms: (place.number * 7919) % 60_000 }));
    const findings = places.flatMap((place) =>
      ["fixed", "dismissed", "ignored"].map((outcome) =>
        findingRow({ ...place, outcome, rule: `r${(place.number >> 1) % 50}` }),
      ),
    );
    await store.db.transaction().execute(async (db) => {
      await insert(db, "reviews", reviews);
      await insert(db, "findings", findings);
    });
  }
  if (postgres) await sql`vacuum analyze`.execute(store.db);

  const app = new Hono().route("/dashboard", createDashboard({ store, token: "bench" }));
  const rule = "rule?repository=acme/app0&forge=gitea&source=rule&rule=r1&shadow=0";
  const pages = ["overview", "overview?days=180", "overview?repository=acme/app0", "reviews", "reviews?page=3000"];
  for (const page of [...pages, "reviews?repository=acme/app0", "rules", "rules?days=180", rule]) {
    const [times, pauses] = [[], monitorEventLoopDelay({ resolution: 1 })];
    pauses.enable();
    for (let run = 0; run < RUNS; run++) {
      await sleep(5);
      const started = performance.now();
      const response = await app.request(`/dashboard/${page}`, { headers: { authorization: "Bearer bench" } });
      if (!response.ok) throw new Error(`${page} answered ${response.status}`);
      times.push(performance.now() - started);
    }
    const median = times.sort((a, b) => a - b)[RUNS >> 1];
    console.log(
      `${page.slice(0, 32).padEnd(34)}${median.toFixed(0)} ms, longest pause ${(pauses.max / 1e6).toFixed(0)} ms`,
    );
  }
} finally {
  await store.close();
  await postgres?.stop();
  rmSync(dataDir, { recursive: true });
}
