import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pages = [".", "docs"].flatMap((dir) =>
  readdirSync(dir)
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(dir, name)),
);

test.each(pages)("the links of %s lead somewhere", (page) => {
  const prose = readFileSync(page, "utf8").replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
  const targets = [...prose.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
});

test("the README lists every page", () => {
  const readme = readFileSync("README.md", "utf8");
  expect(pages.filter((page) => page.startsWith("docs") && !readme.includes(`(${page})`))).toEqual([]);
});

test.each(pages)("the headings that %s links to exist", (page) => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-");
  const links = [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const headings = readFileSync(path ? join(dirname(page), path) : page, "utf8").matchAll(/^#+ (.*)/gm);
    return !headings.some(([, heading]) => slug(heading) === anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
