import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../src/adapters/git/edits.ts";
import { patchSubject } from "../../src/adapters/git/patch/subject.ts";
import { openSubject } from "../../src/app/subject.ts";
import { PlumblineError } from "../../src/core/error.ts";
import { linesOf, textOf } from "../../src/core/lines.ts";
import { repository, scratch } from "../support/repository.ts";

const BEFORE = Array.from({ length: 30 }, (_, i) => `line${i + 1}\n`).join("");
const AFTER = BEFORE.replace("line15\n", "fifteen\n");
const EDITS = [{ oldStart: 15, newStart: 15, removed: ["line15"], added: ["fifteen"] }];
const inside = (repo, diff, cwd = repo.dir) =>
  openSubject({ kind: "diff", bytes: Buffer.from(diff) }, { ...repo.host, cwd });
const outside = async (diff) => (await patchSubject(Buffer.from(diff), null, ".")).change;
const gitOutput = (repo, ...args) => `${repo.git(...args)}\n`;

function varied() {
  const repo = repository({
    ...{ "b/a.ts": BEFORE, "账单.ts": "1\n", "plan b/my file.ts": "1\n", 'say"hi.ts': "1", "q.sql": "-- note\n" },
    ...{
      "salt and pepper.png": "\0a",
      "old name.ts": "same\n",
      "run b/it.sh": "run\n",
      "gone.ts": "gone\n",
      "dos.ts": "a\r\nb\r\n",
    },
  });
  chmodSync(join(repo.dir, "run b/it.sh"), 0o755);
  repo.commit({
    ...{ "b/a.ts": AFTER, "账单.ts": "2\n", "plan b/my file.ts": "2\n", 'say"hi.ts': "2", "q.sql": "++ tally\n" },
    ...{
      "salt and pepper.png": "\0b",
      "old name.ts": null,
      "a/new name.ts": "same\n",
      "gone.ts": null,
      "dos.ts": "a\r\nc\r\n",
    },
    ...{ "b/added.ts": '"\u2028diff --git a/x b/x"\n', "empty.ts": "" },
  });
  return repo;
}

test("every form of one diff gives the commit's files, whichever side is checked out", async () => {
  const repo = varied();
  const summary = ({ files }) => files.map((file) => ({ ...file, text: file.text.trimEnd() }));
  const expected = summary((await openSubject({ kind: "commit", rev: "HEAD" }, repo.host)).change);
  const diff = (...flags) => gitOutput(repo, "diff", ...flags, "main", "work");
  const mail = gitOutput(repo, "format-patch", "--stdout", "main");
  const forms = {
    plain: diff(),
    colour: diff("--color=always"),
    binary: diff("--binary"),
    noPrefix: diff("--no-prefix"),
    ownPrefixes: diff("--src-prefix=before/x/", "--dst-prefix=after/"),
    lessContext: diff("-U1"),
    windows: `\uFEFF${diff().replaceAll("\n", "\r\n")}`,
    prose: `Please look:\n--- thanks ---\n\n\`\`\`diff\n${diff()}\`\`\`\n\n- Sam\n--- sent from a phone\n`,
    noFinalNewline: diff().trimEnd(),
    mail,
    blankLines: `Only in production: a crash\n${diff()}   \n\n`,
    trimmedMail: mail.replace("\n-- \n", "\n--\n"),
    show: gitOutput(repo, "show", "--stat", "-p"),
  };
  for (const branch of ["work", "main"]) {
    repo.git("checkout", "-q", branch);
    for (const [name, form] of Object.entries(forms)) {
      expect(summary((await inside(repo, form)).change), `${name} on ${branch}`).toEqual(expected);
    }
  }
});

test("the snapshots show the patch applied, and a file that disagrees is not used", async () => {
  const repo = repository({ "src/a.ts": BEFORE });
  const diff = createTwoFilesPatch("a.ts.orig", "a.ts", BEFORE, AFTER, "", "", { context: 3 });
  const { before, after } = await inside(repo, diff, join(repo.dir, "src"));
  expect([...(await before.read(["src/a.ts"])).values(), ...(await after.read(["src/a.ts"])).values()]).toEqual([
    BEFORE,
    AFTER,
  ]);
  expect(await after.search(["fifteen", "line15"])).toEqual([{ path: "src/a.ts", line: 15, text: "fifteen" }]);
  repo.write({ "src/a.ts": `shifted\n${BEFORE}` });
  const [file] = (await inside(repo, diff, join(repo.dir, "src"))).change.files;
  expect(file).toMatchObject({ known: [{ line: 12, endLine: 18 }], edits: EDITS });
  expect(file.text).toBe(`${"\n".repeat(11)}line12\nline13\nline14\nfifteen\nline16\nline17\nline18\n`);
});

test("lines added or removed at the end are not mistaken for the other side", async () => {
  const longer = `${BEFORE}more\n`;
  for (const onDisk of [BEFORE, longer]) {
    const repo = repository({ "a.ts": onDisk });
    for (const [before, after] of [
      [BEFORE, longer],
      [longer, BEFORE],
    ]) {
      expect((await inside(repo, createTwoFilesPatch("a.ts", "a.ts", before, after))).change.files[0].text).toBe(after);
    }
  }
});

test("outside a repository there are no snapshots", async () => {
  const subject = await inside(repository(), createTwoFilesPatch("../a.ts", "../a.ts", BEFORE, AFTER), scratch());
  expect(subject).toMatchObject({ root: null, after: null, policySource: null, change: { files: [{ path: "a.ts" }] } });
});

test("diff -ruN lists added, removed and binary files", async () => {
  const { dir } = repository({
    ...{ "old/src/my a.ts": BEFORE, "new/src/my a.ts": AFTER, "old/gone.ts": "g\n", "new/made.ts": "m\n" },
    ...{ "old/salt and pepper.png": "\0a", "new/salt and pepper.png": "\0b" },
  });
  const diff = (flags) =>
    spawnSync("diff", [flags, "old", "new"], { cwd: dir, env: { ...process.env, LC_ALL: "C" } }).stdout;
  expect((await outside(diff("-ruN"))).files).toMatchObject([
    { path: "gone.ts", status: "removed" },
    { path: "made.ts", status: "added", text: "m\n", known: null },
    { path: "salt and pepper.png", kind: "binary" },
    { path: "src/my a.ts", status: "modified", edits: EDITS },
  ]);
  expect((await outside(diff("-ru"))).files.filter((file) => file.kind === "unreadable")).toHaveLength(2);
});

test("a series becomes one change, with its messages", async () => {
  const repo = repository({ "a.ts": BEFORE });
  const messages = [`${"修复账单的合计 ".repeat(6)}done\n\nWhy:\n--- a/quoted\n+++ b/quoted`, "Move it", "Finish"];
  repo.commit({ "a.ts": BEFORE.replace("line15\n", "draft\nextra\n"), "tmp.ts": "t\n" }, messages[0]);
  repo.commit({ "a.ts": null, "b.ts": BEFORE.replace("line15\n", "draft\n") }, messages[1]);
  repo.commit({ "b.ts": AFTER, "tmp.ts": null }, messages[2]);
  for (const args of [
    ["format-patch", "--stdout", "--cover-letter", "main"],
    ["log", "-p", "main.."],
    ["log", "-p", "--reverse", "main.."],
  ]) {
    const change = await outside(gitOutput(repo, ...args));
    expect(change.commits).toEqual(messages);
    expect(change.files).toMatchObject([{ path: "b.ts", oldPath: "a.ts", status: "renamed", edits: EDITS }]);
  }
});

const HEADER = "diff --git a/a.ts b/a.ts\n--- a/a.ts\n+++ b/a.ts\n";
test.each([
  ["a combined diff", "diff --cc a.ts\n--- a/a.ts\n+++ b/a.ts\n@@@ -1 -1 +1 @@@\n", /combined diff/],
  ["a cut hunk", `Hello\n${HEADER}@@ -1,3 +1,3 @@\n a\n-b\n`, /cut short.*line 5/],
  ["a cut one-line hunk", `${HEADER}@@ -1 +1 @@\n-b\n`, /cut short/],
  ["a hunk with extra lines", `${HEADER}@@ -1 +1 @@\n-a\n+b\n+c\n`, /more lines than expected/],
  ["a header with no hunk", HEADER, /a.ts has no hunk/],
  ["a hunk with no header", "@@ -1 +1 @@\n-a\n+b\n", /name its file/],
  ["overlapping hunks", `${HEADER}@@ -2 +2 @@\n-a\n+b\n@@ -1 +1 @@\n-a\n+b\n`, /overlap/],
  ["an absurd line number", `${HEADER}@@ -999999999 +999999999 @@\n-a\n+b\n`, /too large/],
  ["a diff with CR line ends", HEADER.replaceAll("\n", "\r"), /CR alone/],
  ["a padded diff", "diff --git a/a b/a \nindex 12..34 100644 \n", /Spaces were added/],
  ["prose", "fatal: bad revision\n", /no unified diff/],
  ["UTF-16", Buffer.from(`\uFEFF${HEADER}`, "utf16le"), /not UTF-8/],
])("%s is refused", async (_name, diff, message) => {
  await expect(outside(diff)).rejects.toThrow(message);
});

test("empty input is an empty change", async () => {
  expect((await outside("\n")).files).toEqual([]);
});

const text = fc
  .array(fc.constantFrom("a", "b", "c", "", "-- x", "++ y", "@@ -1 +1 @@", "diff --git a/x b/x", "\\", "\u2028"), {
    maxLength: 25,
  })
  .map((lines) => lines.map((line) => `${line}\n`).join(""));

test("the edits of any series lead from its first text to its last", async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(text, { minLength: 2, maxLength: 4 }), fc.nat(3), async (texts, context) => {
      const mail = (after, index) =>
        `From ${"0".repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: s\n\n${createTwoFilesPatch("a/f", "b/f", texts[index], after, "", "", { context })}`;
      const [file] = (await outside(texts.slice(1).map(mail).join(""))).files;
      expect(applyEdits(texts[0], file.edits)).toBe(texts.at(-1));
      expect(textOf({ ...file, text: texts.at(-1) }, "old")).toBe(texts[0]);
      const shown = (whole) => file.known.map(({ line, endLine }) => linesOf(whole).slice(line - 1, endLine));
      expect(shown(file.text)).toEqual(shown(texts.at(-1)));
    }),
    { numRuns: 300 },
  );
});

test("a damaged diff is read or refused, and never crashes", async () => {
  const diff = gitOutput(varied(), "format-patch", "--stdout", "main");
  await fc.assert(
    fc.property(fc.nat(diff.length), fc.nat(200), async (at, length) => {
      const result = await outside(diff.slice(0, at) + diff.slice(at + length)).catch((error) => error);
      expect(result instanceof PlumblineError || Array.isArray(result.files)).toBe(true);
    }),
    { numRuns: 300 },
  );
});
