import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, beforeAll, beforeEach, vi } from "vitest";
import { openForge } from "../../src/app/forge.ts";
import { startFront } from "./forges/front.ts";
import { outsideProgram } from "./outside-program.ts";
import { cleanEnv, repository as localRepository, scratch } from "./repository.ts";

const GITEA = outsideProgram("gitea");

/** A real Gitea, where it is installed, and fakes of the hosted two. */
export const FORGES = [...(GITEA ? ["gitea"] : []), "github", "gitlab"];

const STARTERS = {
  gitea: async (origin) => (await import("./forges/gitea.ts")).startGitea(origin, GITEA),
  github: async (origin) => (await import("./forges/github.ts")).startGitHub(origin),
  gitlab: async (origin) => (await import("./forges/gitlab.ts")).startGitLab(origin),
};

export const hostWith = (env, cwd = scratch()) => ({ cwd, env, signal: new AbortController().signal, progress() {} });

/**
 * Runs a forge for the enclosing `describe`. It answers from this process, so whatever talks to it, git and the command
 * included, must be started asynchronously. `requests`, `writes` and injected faults are cleared before each test.
 */
export function useForge(kind) {
  const server = { kind, pullRequest: (options) => createPullRequest(server, options) };
  let front;
  beforeAll(async () => {
    front = await startFront((request) => server.answer(request));
    const { requests, writes, inject } = front;
    Object.assign(server, await STARTERS[kind](front.origin), { requests, writes, inject });
  });
  beforeEach(() => front.reset());
  afterAll(async () => {
    front.close();
    await server.stop?.();
  });
  return server;
}

let made = 0;

/**
 * A new repository with the files of `base` on `main`, and a pull request whose branch commits those of `head`.
 * Options: `title`, `description`, `draft`, `labels`, `fork`, and `hidden: false` for a public repository.
 */
async function createPullRequest(server, { base = {}, ...options } = {}) {
  const repository = await server.createRepository(`app${++made}`, options);
  const work = localRepository(base);
  const gitUrl = `${server.url}/${repository}.git`;
  work.git("remote", "add", "origin", gitUrl);
  /** Git with a person's token, for commands that reach the forge. */
  const gitAs = async (who, args, cwd = work.dir) => {
    const basic = Buffer.from(`${who}:${server.tokens[who]}`).toString("base64");
    const headers = [`Authorization: Basic ${basic}`, "X-Test-Stagehand: 1"].flatMap((each) => [
      "-c",
      `http.extraHeader=${each}`,
    ]);
    return (await promisify(execFile)("git", [...headers, ...args], { cwd, env: work.env })).stdout.trimEnd();
  };
  await gitAs("maintainer", ["push", "-q", "origin", "main"]);
  return openBranch({ server, repository, work, gitUrl, gitAs }, "work", options);
}

async function openBranch(project, branch, { head = {}, fork = false, ...fields }) {
  const { server, repository, work, gitUrl, gitAs } = project;
  // Gitea takes note of a push in the background.
  const eventually = (attempt) => vi.waitFor(attempt, { timeout: 30_000, interval: 100 });
  const headRepository = fork ? await server.fork(repository) : repository;
  const [author, headUrl] = fork ? ["outsider", `${server.url}/${headRepository}.git`] : ["maintainer", "origin"];
  const on = (name, action) => {
    work.git("checkout", "-q", name);
    const result = action();
    work.git("checkout", "-q", branch);
    return result;
  };
  const send = () => gitAs(author, ["push", "-qf", headUrl, branch]);
  work.git("checkout", "-q", "-B", branch, "main");
  work.commit(head);
  await send();
  const details = { title: "Change the cart", description: "", draft: false, labels: [], ...fields };
  const number = await server.openPull({ repository, headRepository, branch, ...details });
  const id = { repository, number };
  const ref = { forge: server.kind, url: server.page(id), ...id };
  const tipOf = async (name) => (await gitAs("maintainer", ["ls-remote", "origin", name])).split("\t")[0];
  const publish = async () => {
    const sha = work.git("rev-parse", branch);
    await send();
    await eventually(async () => {
      if ((await tipOf(server.gitRef(number))) !== sha) throw new Error(`The pull request has not reached ${sha}`);
    });
    return sha;
  };
  const env = cleanEnv(server.env(server.tokens.bot));
  const host = hostWith(env);

  return {
    ref,
    url: ref.url,
    branch,
    /** The bot's environment, and a host with it in an empty folder. */
    env,
    host,
    readOnlyEnv: { ...env, ...server.env(server.tokens.readOnly) },
    forge: await openForge(ref, host),
    /** The author's clone. */
    work,
    gitUrl,
    git: (args, cwd) => gitAs("maintainer", args, cwd),
    writes: server.writes,
    inject: server.inject,
    maintainer: server.person("maintainer", id),
    /** May read and comment, but not write. */
    outsider: server.person("outsider", id),
    /** The tip of the pull request's branch on the forge. */
    head: () => tipOf(fork ? server.gitRef(number) : `refs/heads/${branch}`),
    /** Commits and pushes, replacing what others have pushed unless `pull` came first. Gives the new head. */
    push(files, message) {
      on(branch, () => work.commit(files, message));
      return publish();
    },
    /** Force-pushes the clone's branch as it stands. */
    publish,
    /** Brings the clone's branch to what the forge has. */
    async pull() {
      await gitAs(author, ["fetch", "-q", headUrl, branch]);
      on(branch, () => work.git("reset", "-q", "--hard", "FETCH_HEAD"));
    },
    async pushBase(files, message) {
      const sha = on("main", () => work.commit(files, message));
      await gitAs("maintainer", ["push", "-q", "origin", "main"]);
      return sha;
    },
    rebase() {
      work.git("rebase", "-q", "main", branch);
      return publish();
    },
    /** A second pull request in the same repository. */
    another: (options = {}) => openBranch(project, `work${++made}`, options),
    protect: (name = branch) => server.protect(repository, name),
    close: () => server.close(id),
    /** A CI result: `pending`, `success` or `failure`. */
    reportCi: (sha, name, state) => server.reportCi(repository, sha, name, state),
  };
}
