import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { git, serveGit } from "./fake-git.ts";
import { json } from "./front.ts";

/** Thrown by a fake's routes to end a request. */
export class Refusal extends Error {
  constructor(status, body) {
    super(body.message);
    this.reply = json(status, body);
  }
}

/** One page of `items`, as the query asks. Both hosted forges cap a page at 100. */
export function pageOf(items, query, defaultSize) {
  const size = Math.min(Number(query.get("per_page") ?? defaultSize), 100);
  const page = Number(query.get("page") ?? 1);
  return { items: items.slice((page - 1) * size, page * size), next: page * size < items.length ? page + 1 : null };
}

/** What the two fakes share: accounts, real bare repositories, and the records of their pull requests. */
export function createWorld({ url, owner, bot, gitRef }) {
  const root = mkdtempSync(join(tmpdir(), "plumbline-forge-"));
  const repositories = new Map();
  const grants = new Map();
  const users = ["maintainer", "outsider", bot];
  let lastId = 1000;

  const grant = (login, fields = {}) => {
    const token = randomBytes(20).toString("hex");
    grants.set(token, { login, writes: true, ...fields });
    return token;
  };
  const grantOf = (authorization = "") => {
    const [scheme, value = ""] = authorization.split(" ");
    const found = grants.get(scheme === "Basic" ? Buffer.from(value, "base64").toString().split(":")[1] : value);
    return found?.expires < Date.now() ? undefined : found;
  };
  const record = (fields) => ({ id: ++lastId, time: new Date().toISOString(), ...fields });
  const note = (login, body) => record({ login, body, reactions: [] });
  const pullOf = ({ repository, number }) => repositories.get(repository).pulls.find((pull) => pull.number === number);

  const add = (name, writers, hidden, ...command) => {
    const dir = join(root, `${name}.git`);
    mkdirSync(dir, { recursive: true });
    git(dir, ...command, "-q", "--bare", "--template=", ".");
    git(dir, "config", "receive.hideRefs", gitRef(1).split("/").slice(0, 2).join("/"));
    repositories.set(
      name,
      record({ name, dir, writers, hidden, pulls: [], issues: [], statuses: [], checks: [], protected: [] }),
    );
    return name;
  };

  /** Moves a pull request's ref, and its idea of the base, to where its branch is now. */
  const follow = (pull) => {
    const { dir } = pull.repository;
    git(dir, "fetch", "-q", pull.source.dir, `+refs/heads/${pull.branch}:${gitRef(pull.number)}`);
    const [head, base] = git(dir, "rev-parse", gitRef(pull.number), "main").split("\n");
    if (head === pull.head) return;
    Object.assign(pull, { head, base, time: new Date().toISOString() });
    pull.versions.push({ base_sha: git(dir, "merge-base", base, head), start_sha: base, head_sha: head });
  };

  const answerGit = async (request) => {
    const [, name, rest] =
      /^\/(.+)\.git(\/.+)$/.exec(request.url.slice(new URL(url).pathname.replace(/\/$/, "").length)) ?? [];
    const repository = repositories.get(name);
    const who = grantOf(request.headers.authorization);
    const pushes = rest?.includes("git-receive-pack");
    if (!who && (pushes || request.headers.authorization || repository?.hidden !== false)) {
      return json(401, undefined, { "www-authenticate": 'Basic realm="forge"' });
    }
    if (!repository || (who?.only && who.only !== repository)) return json(404);
    if (pushes && !(who.writes && who.pushes !== false && repository.writers.includes(who.login))) return json(403);
    const reply = await serveGit(repository.dir, rest, request);
    if (pushes && request.method === "POST") {
      for (const pull of [...repositories.values()].flatMap((each) => each.pulls)) {
        if (pull.source === repository && pull.state === "open") follow(pull);
      }
    }
    return reply;
  };

  const startThread = (pull, login, body, place) => {
    const thread = record({ commit: pull.head, side: "new", resolvedBy: null, ...place, notes: [note(login, body)] });
    thread.key = randomBytes(20).toString("hex");
    pull.threads.push(thread);
    return thread;
  };
  const nextNumber = (repository) => repository.pulls.length + repository.issues.length + 1;

  const harness = {
    url,
    bot,
    gitRef,
    grant,
    pullOf,
    repositories,
    stop: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
    createRepository: (name, { hidden = true } = {}) =>
      add(`${owner}/${name}`, ["maintainer", bot], hidden, "init", "-b", "main"),
    fork: (name) => add(`outsider/${name.split("/").at(-1)}`, ["outsider"], true, "clone", repositories.get(name).dir),
    openPull({ repository: name, headRepository, ...fields }) {
      const repository = repositories.get(name);
      const source = repositories.get(headRepository);
      const login = source === repository ? "maintainer" : "outsider";
      const lists = { versions: [], comments: [], threads: [], reviews: [] };
      const pull = record({
        ...fields,
        ...lists,
        number: nextNumber(repository),
        repository,
        source,
        login,
        state: "open",
      });
      repository.pulls.push(pull);
      follow(pull);
      return pull.number;
    },
    openIssue(name, title, body, fields = {}) {
      const repository = repositories.get(name);
      const issue = record({ number: nextNumber(repository), title, body, ...fields });
      repository.issues.push(issue);
      return issue.number;
    },
    close: (id) => Object.assign(pullOf(id), { state: "closed" }),
    protect(name, branch) {
      repositories.get(name).protected.push(branch);
      git(repositories.get(name).dir, "config", "--add", "receive.hideRefs", `refs/heads/${branch}`);
    },
    reportCi: (name, sha, job, state) => repositories.get(name).checks.push(record({ sha, name: job, state })),
    person(login, id) {
      const own = (thread) => pullOf(id).threads.find((each) => each.key === thread.id);
      return {
        login,
        comment: async (body) => pullOf(id).comments.push(note(login, body)),
        startThread: async (path, line, body) => startThread(pullOf(id), login, body, { path, line }),
        reply: async (thread, body) => own(thread).notes.push(note(login, body)),
        resolve: async (thread) => Object.assign(own(thread), { resolvedBy: login }),
        react: async (thread, vote) => own(thread).notes[0].reactions.push(record({ login, vote })),
      };
    },
  };

  /** Sends git's requests to git, and the rest to `answerApi`. */
  const answering = (answerApi) => async (request) => {
    try {
      return await (request.url.includes("/api/") ? answerApi(request) : answerGit(request));
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  };
  const hasCommit = (repository, sha) => git(repository.dir, "rev-list", "--all").split("\n").includes(sha);
  const branchTip = (repository, branch) =>
    git(repository.dir, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  return { harness, repositories, users, grant, grantOf, record, note, startThread, answering, hasCommit, branchTip };
}
