import { finding, review } from "./records.ts";

export const DAY = 86_400_000;
export const PULL = { forge: "gitea", repository: "acme/shop", number: 1 };

let made = 0;

export function reviewRow({ report = {}, ...extra } = {}) {
  return {
    ...PULL,
    id: `review-${++made}`,
    url: "https://forge.invalid/acme/shop/pulls/1",
    title: "Add coupons to the checkout",
    head: "b".repeat(40),
    status: "complete",
    verdict: "pass",
    report: JSON.stringify(review(report)),
    fix_rounds: "[]",
    prompt_tokens: 9000,
    reply_tokens: 1000,
    latency_ms: 20_000,
    created_at: Date.now(),
    ...extra,
  };
}

export function findingRow(extra = {}) {
  const { priority, category, path, line, side, title, quote } = finding();
  return {
    ...PULL,
    ...{ priority, category, path, line, side, title, quote },
    id: `finding-${++made}`,
    review_id: "review-0",
    source: "rule",
    rule: "no-console",
    head: "b".repeat(40),
    url: "https://forge.invalid/acme/shop/pulls/1",
    shadow: 0,
    outcome: "open",
    ...{ reason: null, dismissed_by: null, label: null, thumbs_up: 0, thumbs_down: 0 },
    created_at: Date.now(),
    updated_at: Date.now(),
    ...extra,
  };
}

export const findingRows = (count, extra) => Array.from({ length: count }, () => findingRow(extra));

export function proposalRow({ draft = {}, ...extra } = {}) {
  const evidence = { number: 1, url: "", path: "a.js", line: 1, event: "Dismissed by ann", words: "A CLI", code: "x" };
  const edit = { kind: "narrower-scope", rule: "no-console", glob: "/scripts" };
  return {
    id: `proposal-${++made}`,
    forge: PULL.forge,
    repository: PULL.repository,
    state: "open",
    branch: "main",
    base: "a".repeat(40),
    patch: "--- a/.review-rules.yaml\n+++ b/.review-rules.yaml\n@@ -2,0 +3 @@\n+    scope: ['!/scripts']\r\n",
    draft: JSON.stringify({ edit, title: "Take scripts out of no-console", note: "", evidence: [evidence], ...draft }),
    created_at: Date.now(),
    updated_at: Date.now(),
    ...extra,
  };
}

export async function insert(db, table, rows) {
  for (let start = 0; start < rows.length; start += 500) {
    await db
      .insertInto(table)
      .values(rows.slice(start, start + 500))
      .execute();
  }
}

/** Leaves a job that gave up. */
export async function failJob(queue, error, pull = PULL) {
  await queue.add([{ ...pull, head: null, runAt: 0 }]);
  await queue.giveUp(await queue.take(), { failures: 5, error });
}
