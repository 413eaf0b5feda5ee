import { chmodSync, closeSync, ftruncateSync, openSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { history } from "../../src/adapters/git/history.ts";
import { openRepository } from "../../src/adapters/git/repository.ts";
import { openSubject } from "../../src/app/subject.ts";
import { textOf } from "../../src/core/lines.ts";
import { repository, scratch } from "../support/repository.ts";

const numbered = (count, prefix = "line") => Array.from({ length: count }, (_, i) => `${prefix} ${i}\n`).join("");
const each = (names, content) => Object.fromEntries(names.map((name) => [name, content]));
const byPath = ({ change }) => Object.fromEntries(change.files.map((file) => [file.path, file]));
const edit = (line, removed, added) => ({ oldStart: line, newStart: line, removed, added });
const NAMES = [
  "账单.ts",
  'say"hi.ts',
  "plan b/my file.ts",
  "tab\tand\nline.ts",
  "ends ",
  "-n",
  ":(top)*.ts",
  "a\\b.ts",
];

function awkwardChange() {
  const repo = repository({
    ...each([...NAMES, "hid.ts", "run.sh", "now-link"], "old\n"),
    "salt and pepper.png": "\0a",
    "moved.ts": numbered(9, "moved"),
    "edited.ts": numbered(20),
    "gone.ts": "gone\n",
    "q.sql": "select 1;\n\n-- note\n",
    "eof.py": "x=1",
    "crlf.ts": "\uFEFFa\r\nb\r\n",
    "sep.ts": "a\n",
    "latin.txt": Buffer.from("caf\xe9\nold\n", "latin1"),
  });
  repo.write({
    ...each([...NAMES, "hid.ts"], "new\n"),
    ...each(["moved.ts", "edited.ts", "gone.ts", "now-link"], null),
    ".gitattributes": "hid.ts -diff\n",
    "salt and pepper.png": "\0b",
    "to b/moved.ts": numbered(9, "moved"),
    "to b/edited.ts": numbered(20).replace("line 5\n", "five\n"),
    "empty.ts": "",
    "q.sql": "select 1;\n\n++ tally\n",
    "eof.py": "x=2",
    "crlf.ts": "\uFEFFc\r\nb\r\n",
    "sep.ts": 'a\n"\u2028diff --git a/x b/x"\nbug\n',
    "latin.txt": Buffer.from("caf\xe9\nnew\n", "latin1"),
    "wide.ps1": Buffer.from("\uFEFFhi\n", "utf16le"),
  });
  chmodSync(join(repo.dir, "run.sh"), 0o755);
  symlinkSync("run.sh", join(repo.dir, "now-link"));
  repo.git("add", "-A");
  repo.git("init", "-q", "lib");
  repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
  repo.git("commit", "-qm", "Café");
  return repo;
}

const TARGETS = [{ kind: "branch" }, { kind: "commit", rev: "HEAD" }, { kind: "staged" }];

describe.each(TARGETS)("$kind", (target) => {
  const prepare = () => {
    const repo = awkwardChange();
    if (target.kind === "staged") repo.git("reset", "-q", "--soft", "main");
    // Touched files are read from disk, not from the index.
    repo.write(each([...NAMES, "hid.ts"], "new\n"));
    return repo;
  };

  test("keeps every awkward name and content", async () => {
    const repo = prepare();
    const files = byPath(await openSubject(target, repo.host));
    const listed = repo.git("diff", "--name-only", "-z", "main").split("\0").slice(0, -1);
    expect(Object.keys(files).sort()).toEqual(listed.sort());
    for (const name of [...NAMES, "hid.ts"]) expect(files[name].edits, name).toEqual([edit(1, ["old"], ["new"])]);
    expect(files).toMatchObject({
      "salt and pepper.png": { kind: "binary", status: "modified", oldPath: null },
      "to b/moved.ts": { status: "renamed", oldPath: "moved.ts", edits: [], text: numbered(9, "moved") },
      "to b/edited.ts": { oldPath: "edited.ts", edits: [edit(6, ["line 5"], ["five"])] },
      "run.sh": { note: "mode 100644 → 100755", edits: [] },
      "empty.ts": { status: "added", kind: "text", edits: [] },
      "gone.ts": { status: "removed", text: "", edits: [edit(1, ["gone"], [])] },
      "q.sql": { edits: [edit(3, ["-- note"], ["++ tally"])] },
      "eof.py": { edits: [edit(1, ["x=1"], ["x=2"])] },
      "crlf.ts": { text: "c\nb\n", edits: [edit(1, ["a"], ["c"])] },
      "sep.ts": { edits: [edit(2, [], ['"\u2028diff --git a/x b/x"', "bug"])] },
      "latin.txt": { note: "not valid UTF-8", edits: [edit(2, ["old"], ["new"])] },
      "wide.ps1": { kind: "binary" },
      "now-link": { kind: "symlink", text: "" },
      lib: { kind: "submodule", note: `none → ${"1".repeat(40)}` },
    });
  });

  test("is the same under any git settings", async () => {
    const repo = prepare();
    const view = async (host) => {
      const { change, after } = await openSubject(target, host);
      return [change, await after.search(["new"]), await after.list()];
    };
    const expected = await view(repo.host);
    const home = repo.env.HOME;
    writeFileSync(join(home, "attributes"), "*.ts -diff\n*.sql diff=upper linguist-generated\n*.png diff\n");
    const settings = `diff.external=true color.ui=always color.diff=always color.grep=always diff.noprefix=true
      diff.mnemonicPrefix=true diff.relative=true diff.submodule=log diff.ignoreSubmodules=all diff.renames=false
      diff.suppressBlankEmpty=true diff.context=9 diff.interHunkContext=9 diff.algorithm=patience diff.renameLimit=1
      diff.orderFile=/missing diff.indentHeuristic=false diff.upper.textconv=rev core.quotePath=false core.abbrev=5
      core.bigFileThreshold=1 core.attributesFile=${home}/attributes grep.column=true grep.patternType=perl
      grep.lineNumber=false submodule.recurse=true log.showSignature=true format.pretty=oneline
      i18n.logOutputEncoding=latin1 status.branch=true status.showUntrackedFiles=no`;
    for (const setting of settings.split(/\s+/)) repo.git("config", "--global", ...setting.split("="));
    const env = { ...repo.env, GIT_DIFF_OPTS: "-u0", GIT_EXTERNAL_DIFF: "true", GIT_ICASE_PATHSPECS: "1" };
    expect(await view({ ...repo.host, env, cwd: join(repo.dir, "plan b") })).toEqual(expected);
  });
});

test("untracked binaries, links and repositories are listed, and not read", async () => {
  const repo = repository({ "src/a.ts": "a\n" });
  repo.write({ tool: "ELF\0" });
  symlinkSync("src", join(repo.dir, "alias"));
  repo.git("init", "-q", "scratch");
  const { change } = await openSubject({ kind: "branch" }, repo.host);
  expect(change.files.map((file) => `${file.path} ${file.kind}`)).toEqual([
    "alias symlink",
    "scratch repository",
    "tool binary",
  ]);
});

test("a 5 MB file is read, and a larger one than the limit is only listed", async () => {
  const repo = repository({ "huge.txt": "x\n" });
  const big = `${"x".repeat(999)}\n`.repeat(5300);
  repo.write({ "big.txt": big, "huge.txt": big + big });
  const expected = {
    "big.txt": { kind: "text" },
    "huge.txt": { kind: "oversized", text: "", note: "10.1 MB; the limit is 10 MB" },
  };
  expect(byPath(await openSubject({ kind: "branch" }, repo.host))).toMatchObject(expected);
  repo.commit({});
  const sparse = openSync(join(repo.dir, "disk.img"), "w");
  ftruncateSync(sparse, 2 ** 32);
  closeSync(sparse);
  const files = byPath(await openSubject({ kind: "branch" }, repo.host));
  expect(files).toMatchObject({ ...expected, "disk.img": { kind: "oversized" } });
  expect(files["big.txt"].edits[0].added).toHaveLength(5300);
});

test("a change with too many files is refused", async () => {
  const repo = repository({ "a.ts": "a\n" });
  const id = repo.git("rev-parse", "HEAD:a.ts");
  const { git } = await openRepository(repo.dir, repo.host);
  await git.run(["update-index", "--index-info"], { input: numbered(25_001, `100644 ${id}\tfile`) });
  await expect(openSubject({ kind: "staged" }, repo.host)).rejects.toThrow("more than 25,000 files");
});

test("behind a clean filter, what would be committed is reviewed", async () => {
  const repo = repository();
  repo.git("config", "filter.upper.clean", "tr a-z A-Z");
  repo.git("config", "filter.crypt.clean", "gzip -n");
  repo.commit({ ".gitattributes": "*.up filter=upper\n*.enc filter=crypt\n", "a.up": "a\nb\n", "a.enc": "a\n" });
  repo.git("branch", "-f", "main");
  repo.write({ "a.up": "a\nc\n", "a.enc": "plain\n", "b.enc": "plain\n" });
  repo.git("add", "-N", "b.enc");
  expect(byPath(await openSubject({ kind: "branch" }, repo.host))).toMatchObject({
    "a.up": { text: "A\nC\n", edits: [edit(2, ["B"], ["C"])] },
    "a.enc": { kind: "binary", text: "" },
    "b.enc": { kind: "binary", text: "" },
  });
  repo.git("add", "-A");
  const staged = byPath(await openSubject({ kind: "branch" }, repo.host));
  expect([staged["a.enc"].kind, staged["b.enc"].kind]).toEqual(["binary", "binary"]);
});

describe("linguist attributes", () => {
  test("agree with git check-attr", async () => {
    const paths =
      "a.gen x/a.gen x/keep.gen top.ts x/top.ts api/a.ts api/v1/a.ts ext/a.ts x/ext/a.ts dir/a.ts (g)/a.ts x/y/m.ts x/off.gen .h.gen [a";
    const repo = repository({
      ".gitattributes": `# note\r\n[attr]gen linguist-generated\r\n*.gen linguist-generated=true\r\n/top.ts gen\r\napi/* text gen
        ext/** linguist-vendored\ndir/ gen\n(g)/*.ts gen\n"s p.ts" gen\n./dir/* gen\n[* gen\n`,
      "x/.gitattributes": "keep.gen -linguist-generated\noff.gen linguist-generated=false\ny/m.ts gen\n",
    });
    repo.commit(each([...paths.split(" "), "s p.ts"], "x\n"));
    const { change } = await openSubject({ kind: "range", base: "main" }, repo.host);
    for (const { path, marked } of change.files) {
      const set = /linguist-(\w+): (set|true)/.exec(repo.git("check-attr", "-a", path));
      expect(marked, path).toBe(set?.[1] ?? null);
    }
    expect(change.files.filter((file) => file.marked)).toHaveLength(9);
  });

  test("are not read from a pattern that would take years to match", async () => {
    const repo = repository({ ".gitattributes": `${"*a".repeat(20)}*b linguist-generated\n` });
    repo.commit({ ["a".repeat(80)]: "x\n" });
    const { change } = await openSubject({ kind: "range", base: "main" }, repo.host);
    expect(change.files).toMatchObject([{ marked: null }]);
  });

  test("cannot be added or moved under by a guarded change", async () => {
    const repo = repository({ "a.ts": "1\n", "b.ts": numbered(9), ".gitattributes": "gen/* linguist-generated\n" });
    repo.commit({
      "a.ts": "2\n",
      "b.ts": null,
      "gen/b.ts": numbered(10),
      ".gitattributes": "*.ts linguist-generated\n",
    });
    const marks = async (target) => (await openSubject(target, repo.host)).change.files.map((file) => file.marked);
    expect(await marks({ kind: "range", base: "main" })).toEqual([null, null, null]);
    expect(await marks({ kind: "branch" })).toEqual([null, "generated", "generated"]);
  });
});

test.each(TARGETS)("the $kind snapshot follows no link, and reads nothing ignored or outside", async (target) => {
  const outside = scratch();
  writeFileSync(join(outside, "a.ts"), "total outside\n");
  const repo = repository({
    ".gitignore": "*.log\n",
    "src/a.ts": "total()\r\nsubtotal\r\n",
    "b.py": "total\n",
    bin: "\0total\n",
  });
  symlinkSync(join(outside, "a.ts"), join(repo.dir, "link.ts"));
  symlinkSync(outside, join(repo.dir, "folder"));
  repo.commit({ "x.log": "total\n" });
  repo.write({ "notes.txt": "total\n" });
  const { after } = await openSubject(target, repo.host);
  const refused = [
    "link.ts",
    "folder/a.ts",
    "x.log",
    "bin",
    "src",
    "",
    ".git/config",
    "../a.ts",
    "notes.txt",
    join(outside, "a.ts"),
  ];
  expect([...(await after.read(["src/a.ts", ...refused]))]).toEqual([["src/a.ts", "total()\nsubtotal\n"]]);
  expect(await after.list()).toEqual([".gitignore", "b.py", "bin", "src/a.ts"]);
  expect((await after.search(["total", "--help"])).map((hit) => hit.path)).toEqual(["b.py", "src/a.ts"]);
  expect(await after.search(["total"], ["ts"])).toEqual([{ path: "src/a.ts", line: 1, text: "total()" }]);
  if (target.kind !== "branch") return;
  rmSync(join(repo.dir, "src"), { recursive: true });
  symlinkSync(outside, join(repo.dir, "src"));
  expect((await after.read(["src/a.ts"])).size).toBe(0);
});

test("a sparse checkout removes nothing, and still has its rules", async () => {
  const repo = repository({ "rules/a.yaml": "rules\n", "src/a.ts": "a\n" });
  repo.git("sparse-checkout", "set", "src");
  const { change, policySource } = await openSubject({ kind: "branch" }, repo.host);
  expect([change.files, [...(await policySource.read(["rules/a.yaml"])).values()]]).toEqual([[], ["rules\n"]]);
});

test("history gives each commit as --commit does, also from a bare repository", async () => {
  const repo = awkwardChange();
  repo.commit({}, "Empty");
  repo.commit({ "q.sql": "select 2;\n", "eof.py": "x=3\n" }, "Last");
  const dir = scratch();
  repo.git("clone", "-q", "--bare", repo.dir, dir);
  const bare = await openRepository(dir, repo.host);
  const head = repo.git("rev-parse", "HEAD");
  const seen = [];
  for await (const { commit, subject } of history(bare, { head, count: 10 })) {
    seen.push(commit.message);
    expect(subject.change).toEqual((await openSubject({ kind: "commit", rev: commit.id }, repo.host)).change);
  }
  expect([seen, bare.root]).toEqual([["Last", "Empty", "Café", "Start"], null]);
  const { value } = await history(bare, { head, count: 1, includes: (path) => path.endsWith(".py") }).next();
  expect(value.subject.change.files.map((file) => textOf(file, "old"))).toEqual(["x=2\n"]);
});
