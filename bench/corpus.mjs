// The repositories that are reviewed: one made from real sources in node_modules, or the user's own.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

export const SIZES = [2, 12, 150, 300, 3000];
export const COMMITS = 1000;
const FILES = 3500;
/** Names that would make a file count as built or vendored, and so spare it the rules. */
const BUILT_FOLDER = /(?<=^|\/)(node_modules|dist(-\w+)?|build|out|vendor|generated)(?=\/)/g;
const SOURCE = /\.([cm]?[jt]sx?|py|java|go)$/;
const STATEMENT = /^\s+(const|let|var|return|await|throw|this\.|\w+[.(]).*(;|\w\))$/;

export const git = (cwd, args, input) =>
  execFileSync("git", args, { cwd, input, encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" }).trim();

/** The file before a made-up change: up to three runs of statements are missing from it. */
function earlier(text) {
  const lines = text.split("\n");
  const statements = lines.flatMap((line, index) => (STATEMENT.test(line) ? [index] : []));
  const third = Math.ceil(statements.length / 3);
  const missing = new Set(statements.filter((_, index) => index % third < 3));
  return lines.filter((_, index) => !missing.has(index)).join("\n");
}

function sourcesIn(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => /(?<!\.d|\.min)\.(ts|[cm]?js)$/.test(path));
  const byText = new Map();
  for (const path of paths.toSorted((a, b) => (hash("md5", a) < hash("md5", b) ? -1 : 1))) {
    const stats = statSync(join(root, path));
    if (!stats.isFile() || stats.size < 300 || stats.size > 60_000) continue;
    const text = readFileSync(join(root, path), "utf8").replace(/^\/\/# sourceMappingURL.*/m, "");
    if (/.{500}/.test(text) || earlier(text) === text) continue;
    byText.set(text, { path: `src/${path.replaceAll("\\", "/").replace(BUILT_FOLDER, "part")}`, text });
    if (byText.size === FILES) break;
  }
  return [...byText.values()];
}

/** Makes a repository from `[branch, parent, files]` entries, each one commit. */
export function importCommits(dir, commits) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = commits.flatMap(([branch, parent, files], index) => [
    `commit refs/heads/${branch}\ncommitter Bench <bench@example.invalid> ${1.7e9 + index} +0000\n`,
    data(`Change ${files.length} files`),
    parent ? `from refs/heads/${parent}\n` : "",
    ...files.map(({ path, text }) => `M 100644 inline ${path}\n${data(text)}`),
  ]);
  mkdirSync(dir, { recursive: true });
  git(dir, ["init", "-q", "-b", "main"]);
  git(dir, ["fast-import", "--quiet", "--force"], stream.join(""));
}

export function generatedRepository(dir, nodeModules) {
  const files = sourcesIn(nodeModules);
  importCommits(dir, [
    ["main", null, files.map(({ path, text }) => ({ path, text: earlier(text) }))],
    ...SIZES.map((size) => [`files-${size}`, "main", files.slice(0, size)]),
    ...Array.from({ length: COMMITS }, (_, at) => ["history", at ? null : "main", files.slice(at * 3, at * 3 + 3)]),
  ]);
  return { dir, head: "history", changeOf: (size) => changeBetween(dir, "main", `files-${size}`) };
}

export function changeBetween(dir, base, head) {
  const listed = git(dir, ["diff-tree", "-r", "--name-status", "-z", base, head]).matchAll(/(\w)\0([^\0]+)\0/g);
  const files = [...listed].map(([, status, path]) => ({ status, path }));
  const paths = files.filter(({ status }) => status !== "D").map(({ path }) => path);
  return { dir, base, head, count: files.length, paths };
}

/**
 * A change of each size is the recent commit, or the run of latest commits, that comes nearest to it. A commit counts
 * only if most of its files are source code, since other files cost next to nothing.
 */
export function realRepository(dir) {
  const line = git(dir, ["rev-list", "--first-parent", "HEAD"]).split("\n");
  const changes = line
    .slice(1, 101)
    .map((parent, index) => changeBetween(dir, parent, line[index]))
    .filter(({ count, paths }) => paths.filter((path) => SOURCE.test(path)).length * 2 > count);
  for (let back = 10, count = 0; back < line.length && count < Math.max(...SIZES); back = Math.ceil(back * 1.1)) {
    changes.push(changeBetween(dir, line[back], line[0]));
    ({ count } = changes.at(-1));
  }
  const changeOf = (size) => changes.toSorted((a, b) => Math.abs(a.count - size) - Math.abs(b.count - size))[0];
  return { dir, head: line[0], changeOf };
}

/** The same change in a clone with its head checked out, as in a CI job. */
export function cloned(change, folder) {
  rmSync(folder, { recursive: true, force: true });
  git(".", ["clone", "-q", "--shared", "--no-checkout", change.dir, folder]);
  const [base, head] = git(change.dir, ["rev-parse", change.base, change.head]).split("\n");
  git(folder, ["checkout", "-q", head]);
  return { ...change, dir: folder, base, head };
}

/** A working tree of only the changed files, with the old ones on `main` and the new ones on `work`. */
export function checkOut({ dir, base, head, paths }, folder) {
  const filesAt = (commit) =>
    git(dir, ["ls-tree", "-z", "--name-only", commit, "--", ...paths])
      .split("\0")
      .filter(Boolean)
      .map((path) => ({ path, text: `${git(dir, ["show", `${commit}:${path}`])}\n` }));
  importCommits(folder, [
    ["main", null, filesAt(base)],
    ["work", "main", filesAt(head)],
  ]);
  git(folder, ["checkout", "-qf", "work"]);
  return folder;
}

/** Writes the changed files as they are after the change, for tools that read a folder. */
export function writeOut({ dir, head, paths }, folder) {
  const env = { ...process.env, GIT_INDEX_FILE: `${folder}.index` };
  mkdirSync(folder, { recursive: true });
  execFileSync("git", ["read-tree", head], { cwd: dir, env });
  const args = ["--work-tree", folder, "checkout-index", "-f", "-z", "--stdin"];
  execFileSync("git", args, { cwd: dir, env, input: paths.join("\0") });
  return folder;
}
