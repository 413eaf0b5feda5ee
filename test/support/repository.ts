import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that is removed when the running test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "plumbline-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

/** An environment with none of the developer's settings, keys or caches. */
export function cleanEnv(extra = {}) {
  return {
    PATH: process.env.PATH,
    HOME: scratch(),
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.invalid",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.invalid",
    ...extra,
  };
}

/** A real repository with `files` committed on `main`, and the branch `work` checked out. A null content deletes. */
export function repository(files = {}) {
  const dir = scratch();
  const env = cleanEnv();
  const git = (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  const write = (contents) => {
    for (const [path, content] of Object.entries(contents)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (content === null) rmSync(join(dir, path));
      else writeFileSync(join(dir, path), content);
    }
  };
  const commit = (contents, message = "Change files") => {
    write(contents);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message);
    return git("rev-parse", "HEAD");
  };
  git("init", "-q", "-b", "main");
  commit(files, "Start");
  git("checkout", "-q", "-b", "work");
  const host = { cwd: dir, env, signal: new AbortController().signal, progress() {} };
  return { dir, env, host, git, write, commit };
}
