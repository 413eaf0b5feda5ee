import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FILE_REASONS, SENTENCES } from "../../src/publish/remark-wording.ts";
import { translatedReview } from "../../src/publish/translated-review.ts";
import { reviewJson } from "../support/cli.ts";
import { repository } from "../support/repository.ts";

test("every sentence that has a translation is still said somewhere", () => {
  const sources = globSync(`${import.meta.dirname}/../../src/**/*.ts`)
    .filter((path) => !path.endsWith("remark-wording.ts"))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
  const parts = [...FILE_REASONS, ...SENTENCES].flatMap(([english]) => english.split(/\{w?\}/));
  expect(parts.filter((part) => !sources.includes(part.trim()))).toEqual([]);
});

test("a real review's notices and reasons are given in Chinese and Japanese", async () => {
  const rules = `rules:
  - { id: asks, priority: P0, scope: [a.js], triggers: [{ type: regex, pattern: let }], actions: [{ type: llm-query, prompt: "Bad?" }, { type: block }] }\n`;
  const repo = repository({ ".review-rules.yaml": rules });
  repo.commit({
    ".review-rules.yaml": `${rules}# Edited\n`,
    "a.js": "let a;\n// plumbline-ignore asks\n// plumbline-ignore other: why\n",
    "b.js": "\0",
    "vendor/c.js": "c;\n",
    "yarn.lock": "x\n",
  });
  for (const model of [[], ["--model", "openai/any"]]) {
    const { report } = await reviewJson(repo, ["--commit", "HEAD", ...model]);
    expect([report.status, report.notices.length]).toEqual(["partial", 3]);
    expect(translatedReview(report)).toBe(report);
    for (const language of ["zh-CN", "ja"]) {
      const { reason, notices, files } = translatedReview({ ...report, language });
      const shown = files.filter(({ status }) => status === "skipped" || report.model !== null);
      expect([reason, ...notices, ...shown.map((file) => file.reason)].join("\n")).not.toMatch(
        /[a-z]{2} [a-z]+ [a-z]{2}|file/,
      );
    }
  }
});
