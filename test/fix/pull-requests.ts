import { fixPullRequest } from "../../src/app/fix-pull-request.ts";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { useForge } from "../support/forges.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { scratch } from "../support/repository.ts";
import { ALERT, BWRAP, EVAL, MEND, PARSED, pathWith, rules, WARNED } from "./project.ts";

export const CLAUDE = outsideProgram("claude");
export const BOTH = { "src/a.js": EVAL, "src/b.js": ALERT };
export const LIMIT = "export const n = 5;\n";
export const FIX_ALL = `${MEND}\nif asked 'c.js'; then swap 'const n' 'const limit' src/c.js; fi`;

export const placeOf = (pr) => ({
  dir: scratch(),
  env: { ...pr.env, PATH: pathWith(BWRAP, CLAUDE), TMPDIR: scratch() },
});

export async function fix(pr, options) {
  const host = { ...pr.host, env: placeOf(pr).env };
  return fixPullRequest(await openPullRequest(pr.url, {}, host), options, host);
}

/** By file, what the bot has replied in its thread. */
export async function replies(pr) {
  const threads = await pr.forge.threads(pr.ref);
  const ours = ({ comments }) => comments.flatMap(({ body }) => /:note \S+ -->\s+(.*)/s.exec(body)?.[1] ?? []);
  return Object.fromEntries(threads.map((thread) => [thread.path, ours(thread)]));
}

/** The commits since `start` on the forge's branch, and the files that they change. */
export async function pushed(pr, start) {
  await pr.pull();
  const range = `${start}..${pr.branch}`;
  const changed = pr.work.git("diff", "--name-only", range).split("\n").filter(Boolean);
  const files = Object.fromEntries(changed.map((path) => [path, `${pr.work.git("show", `${pr.branch}:${path}`)}\n`]));
  return { commits: Number(pr.work.git("rev-list", "--count", range)), files };
}

export const MENDED = { commits: 1, files: { "src/a.js": PARSED, "src/b.js": WARNED } };
export const handOvers = async (pr) =>
  (await pr.forge.comments(pr.ref)).filter(({ body }) => body.includes("reached its limit"));

/** Gives a way to open pull requests on a forge that runs for the enclosing `describe`. */
export function usePullRequests(kind) {
  const server = useForge(kind);
  const open = async (head: object = BOTH, base = {}, more = {}) => {
    const pr = await server.pullRequest({ base: { ...rules(), ...base }, head, ...more });
    return { pr, start: await pr.head() };
  };
  return { server, open };
}
