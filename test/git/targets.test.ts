import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSubject } from "../../src/app/subject.ts";
import { repository, scratch } from "../support/repository.ts";

const BRANCH = { kind: "branch" };
const open = (repo, target = BRANCH, { cwd = repo.dir, env = {} } = {}) =>
  openSubject(target, { ...repo.host, cwd, env: { ...repo.env, ...env } });
const ledger = ({ change }) => change.files.map((file) => `${file.status} ${file.path}`);
const read = async (snapshot, path) => (await snapshot.read([path])).get(path);
const failure = (promise) => promise.then(JSON.stringify, (error) => `${error.message} ${error.advice}`);

function diverged() {
  const repo = repository({ "a.ts": "1\n", "rules.yaml": "start\n" });
  repo.commit({ "a.ts": "2\n", "rules.yaml": "weakened\n" }, "First");
  repo.commit({ "src/b.ts": "b\n" }, "Second");
  repo.git("checkout", "-q", "main");
  repo.commit({ "m.ts": "m\n", "rules.yaml": "tip\n" }, "On main");
  repo.git("checkout", "-q", "work");
  return repo;
}
const WORK = ["modified a.ts", "modified rules.yaml", "added src/b.ts"];

describe("a branch's work", () => {
  test("is committed, staged, unstaged and untracked work since the merge base, from any folder", async () => {
    const repo = diverged();
    expect((await open(repo)).change.head).toBe(repo.git("rev-parse", "HEAD"));
    repo.write({ "staged.ts": "s\n", ".gitignore": "*.log\n" });
    repo.git("add", "-A");
    repo.write({ "a.ts": "3\n", "new.ts": "n\n", "x.log": "l\n" });
    const subject = await open(repo, BRANCH, { cwd: join(repo.dir, "src") });
    expect(ledger(subject)).toEqual([
      ...["added .gitignore", "modified a.ts", "added new.ts"],
      ...["modified rules.yaml", "added src/b.ts", "added staged.ts"],
    ]);
    expect(subject).toMatchObject({ root: repo.dir, guarded: false });
    expect(subject.change).toMatchObject({ head: null, commits: ["First", "Second"], earlierCommits: ["Start"] });
    expect(subject.change.files[1]).toMatchObject({ text: "3\n", edits: [{ removed: ["1"], added: ["3"] }] });
    expect(await read(subject.policySource, "rules.yaml")).toBe("weakened\n");
    expect(ledger(await open(repo, { ...BRANCH, includeIgnored: true }))).toContain("added x.log");
  });

  test("changes nothing in .git, and leaves out files that were only touched", async () => {
    const repo = repository({ "a.ts": "1\n", "b.ts": "1\n", "c.bin": "\0" });
    repo.write({ "a.ts": "2\n", "new.ts": "n\n" });
    for (const name of ["b.ts", "c.bin"]) utimesSync(join(repo.dir, name), 1, 1);
    const state = () =>
      readdirSync(repo.dir, { recursive: true }).map((path) => [path, statSync(join(repo.dir, path)).mtimeMs]);
    const before = state();
    expect(ledger(await open(repo))).toEqual(["modified a.ts", "added new.ts"]);
    await open(repo, { kind: "staged" });
    expect(state()).toEqual(before);
  });

  test("works on main itself, detached, and in a linked worktree", async () => {
    const repo = diverged();
    const linked = join(scratch(), "linked");
    repo.git("worktree", "add", "-q", "--detach", linked, "work");
    expect(ledger(await open(repo, BRANCH, { cwd: linked }))).toEqual(WORK);
    const hook = { cwd: join(linked, "src"), env: { GIT_DIR: join(repo.dir, ".git/worktrees/linked") } };
    expect(ledger(await open(repo, BRANCH, hook))).toEqual(WORK);
    repo.git("checkout", "-q", "main");
    repo.write({ "m.ts": "n\n" });
    expect(ledger(await open(repo))).toEqual(["modified m.ts"]);
  });

  test.each(["sha1", "sha256"])("works before the first commit (%s)", async (format) => {
    const repo = { ...repository(), dir: scratch() };
    const git = (...args) => execFileSync("git", args, { cwd: repo.dir, env: repo.env });
    git("init", "-q", `--object-format=${format}`);
    for (const name of ["a.ts", "b.ts"]) writeFileSync(join(repo.dir, name), "x\n");
    git("add", "a.ts");
    expect(ledger(await open(repo))).toEqual(["added a.ts", "added b.ts"]);
    expect(ledger(await open(repo, { kind: "staged" }))).toEqual(["added a.ts"]);
    git("commit", "-qm", "First");
    const first = await open(repo, { kind: "commit", rev: "HEAD" });
    expect([ledger(first), first.change.base, await read(first.after, "a.ts")]).toEqual([["added a.ts"], null, "x\n"]);
    expect(await read(first.policySource, "a.ts")).toBeUndefined();
  });

  test("shows a conflict's markers, and none of the merged base's work", async () => {
    const repo = diverged();
    expect(() => repo.git("merge", "main")).toThrow();
    const subject = await open(repo);
    expect(ledger(subject)).toEqual(WORK);
    for (const { change } of [subject, await open(repo, { kind: "staged" })]) {
      const file = change.files.find(({ path }) => path === "rules.yaml");
      expect(file.edits.flatMap((edit) => edit.added)).toContain("=======");
    }
  });

  test("gives one entry to a file that is removed from the index but still on disk", async () => {
    const repo = repository({ "a.ts": "1\n2\n" });
    repo.git("rm", "-q", "--cached", "a.ts");
    repo.write({ "a.ts": "1\n3\n" });
    expect((await open(repo)).change.files).toMatchObject([{ status: "modified", edits: [{ added: ["3"] }] }]);
  });

  test("says when there is no default branch, or no repository", async () => {
    const repo = repository();
    repo.git("branch", "-m", "main", "trunk");
    expect(await failure(open(repo))).toMatch(/no default branch.*--base/);
    expect(await failure(open(repo, BRANCH, { cwd: scratch() }))).toMatch(/not in a git repository/);
  });
});

test("staged work is read from the index, which a hook may replace", async () => {
  const repo = repository({ "a.ts": "1\n" });
  repo.write({ "a.ts": "staged\n", "vendor/v.ts": "v\n", "later.ts": "l\n" });
  repo.git("add", "a.ts", "vendor");
  repo.git("add", "-N", "later.ts");
  repo.write({ "a.ts": "unstaged\n" });
  const subject = await open(repo, { kind: "staged" });
  expect(ledger(subject)).toEqual(["modified a.ts", "added vendor/v.ts"]);
  expect([subject.change.files[0].text, await read(subject.after, "a.ts")]).toEqual(["staged\n", "staged\n"]);
  writeFileSync(join(repo.dir, ".git/next-index"), readFileSync(join(repo.dir, ".git/index")));
  repo.git("reset", "-q");
  const hook = { cwd: join(repo.dir, "vendor"), env: { GIT_INDEX_FILE: ".git/next-index" } };
  expect(ledger(await open(repo, { kind: "staged" }, hook))).toEqual(ledger(subject));
});

describe("commits", () => {
  test("a range starts at the merge base, and obeys the base's tip", async () => {
    const subject = await open(diverged(), { kind: "range", base: "main" });
    expect([ledger(subject), subject.guarded]).toEqual([WORK, true]);
    expect(await read(subject.policySource, "rules.yaml")).toBe("tip\n");
    expect(await read(subject.before, "rules.yaml")).toBe("start\n");
  });

  test("a merge is compared with its first parent, whose rules apply", async () => {
    const repo = diverged();
    repo.git("checkout", "-q", "main");
    repo.git("merge", "-q", "--no-ff", "-X", "theirs", "-m", "Merge", "work");
    const subject = await open(repo, { kind: "commit", rev: "HEAD" });
    expect([ledger(subject), await read(subject.policySource, "rules.yaml")]).toEqual([WORK, "tip\n"]);
  });

  test("messages are bounded", async () => {
    const repo = repository();
    repo.commit({}, "word ".repeat(5000));
    expect((await open(repo)).change.commits[0].length).toBeLessThan(4010);
  });

  test("a shallow clone fails, naming the CI setting", async () => {
    const repo = diverged();
    const cwd = scratch();
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${repo.dir}`, cwd);
    const targets = [
      { kind: "range", base: "main" },
      { kind: "commit", rev: "HEAD" },
      { kind: "commit", rev: "HEAD~2" },
    ];
    for (const target of targets)
      expect(await failure(open(repo, target, { cwd }))).toMatch(/shallow.*fetch-depth: 0.*GIT_DEPTH/);
  });

  test.each(["--output=owned", "nope", "main..work", "^main", "HEAD:a.ts", "", "@{upstream}"])(
    "%j is no commit",
    async (rev) => {
      const repo = diverged();
      expect(await failure(open(repo, { kind: "commit", rev }))).toMatch(/is not a commit/);
      expect(repo.git("status", "--porcelain")).toBe("");
    },
  );
});

test.each(["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"])(
  "with %s, every target obeys the base",
  async (name) => {
    const repo = diverged();
    const targets = [
      ...[BRANCH, { kind: "staged" }, { kind: "commit", rev: "HEAD" }, { kind: "range", base: "HEAD~1" }],
      { kind: "paths", paths: ["a.ts"] },
      { kind: "diff", bytes: Buffer.from(`${repo.git("diff", "HEAD~1")}\n`) },
    ];
    for (const target of targets) {
      const subject = await open(repo, target, { env: { [name]: "main" } });
      expect([subject.guarded, await read(subject.policySource, "rules.yaml")]).toEqual([true, "tip\n"]);
      expect(await failure(open(repo, target, { env: { [name]: "gone" } }))).toMatch(/"gone".*fetch-depth/);
    }
    expect((await open(repo, BRANCH, { env: { [name]: "" } })).guarded).toBe(false);
  },
);

describe("paths", () => {
  const paths = (...names) => ({ kind: "paths", paths: names });

  test("are whole files and folders, taken literally from the current folder", async () => {
    const repo = repository({ "src/[id].ts": "a\n", "src/i.ts": "i\n", "lib/x.ts": "x\n", ".gitignore": "*.log\n" });
    repo.write({ "lib/new.ts": "n\n", "lib/a.log": "l\n", "library.ts": "" });
    const subject = await open(repo, paths("[id].ts", "../lib/", "../lib/x.ts"), { cwd: join(repo.dir, "src") });
    expect(ledger(subject)).toEqual(["added lib/new.ts", "added lib/x.ts", "added src/[id].ts"]);
    expect(subject.change.files.map((file) => file.untracked)).toEqual([true, false, false]);
    expect(await failure(open(repo, paths("lib/a.log")))).toMatch(/--include-ignored/);
    expect(ledger(await open(repo, { ...paths("lib/a.log"), includeIgnored: true }))).toEqual(["added lib/a.log"]);
    expect(await failure(open(repo, paths("nope")))).toMatch(/no file or folder "nope"/);
    expect(await failure(open(repo, paths(scratch())))).toMatch(/outside the repository/);
    expect(ledger(await open(repo, paths(join(repo.dir, "lib/x.ts")), { cwd: scratch() }))).toEqual(["added lib/x.ts"]);
  });

  test("need no repository", async () => {
    const cwd = scratch();
    mkdirSync(join(cwd, "src"));
    writeFileSync(join(cwd, "src/a.py"), "x = 1\n");
    writeFileSync(join(cwd, "rules.yaml"), "rules\n");
    symlinkSync("../rules.yaml", join(cwd, "src/link"));
    const subject = await open(repository(), paths("src"), { cwd });
    expect(subject.change.files).toMatchObject([{ path: "src/a.py", text: "x = 1\n" }, { kind: "symlink" }]);
    expect([...(await subject.policySource.read(["rules.yaml", "src/link", "../x"])).keys()]).toEqual(["rules.yaml"]);
    expect(await subject.after.search(["x"])).toEqual([{ path: "src/a.py", line: 1, text: "x = 1" }]);
  });
});

test("git's failure is an error with its message, and its warning is not", async () => {
  const repo = diverged();
  const bin = scratch();
  const wrap = (line) => {
    writeFileSync(join(bin, "git"), `#!/bin/sh\n${line}\nPATH='${process.env.PATH}' exec git "$@"\n`, { mode: 0o755 });
    return open(repo, BRANCH, { env: { PATH: bin } });
  };
  for (const command of ["rev-parse", "cat-file", "merge-base", "diff-index", "ls-files", "rev-list"]) {
    const failing = wrap(`case "$*" in *${command}*) echo "fatal: disk on fire" >&2; exit 128;; esac`);
    expect(await failure(failing)).toMatch(`git ${command} failed: fatal: disk on fire`);
  }
  expect(ledger(await wrap('echo "warning: hmm" >&2'))).toEqual(WORK);
});
