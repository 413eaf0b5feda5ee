import { git } from "./fake-git.ts";
import { createWorld, pageOf, Refusal } from "./fake-world.ts";
import { json } from "./front.ts";
import { found, noteRoutes } from "./gitlab-notes.ts";

const BOT = "project_7_bot_4f2a";
const PROJECT = "/projects/{project}";
const REQUEST = `${PROJECT}/merge_requests/{iid}`;
const CI_STATES = { pending: "running", success: "success", failure: "failed" };

/**
 * A fake self-hosted GitLab, under a subpath, with its projects in a subgroup. Like a server older than 15.7 it has no
 * `/diffs`. Set `lag` on `pullOf(id)` to have that many reads come before the newest diff is ready.
 */
export function startGitLab(origin) {
  const url = `${origin}/scm`;
  const world = createWorld({
    url,
    owner: "acme/shop",
    bot: BOT,
    gitRef: (number) => `refs/merge-requests/${number}/head`,
  });
  const userJson = (login) => ({ id: world.users.indexOf(login) + 1, username: login, state: "active" });
  const projectJson = ({ id, name, archived = false }) => ({ id, path_with_namespace: name, archived });
  const requestJson = (pull) => ({
    id: pull.id,
    iid: pull.number,
    title: pull.draft ? `Draft: ${pull.title}` : pull.title,
    description: pull.description || null,
    author: userJson(pull.login),
    work_in_progress: pull.draft,
    state: pull.state === "open" ? "opened" : pull.state,
    labels: pull.labels,
    source_branch: pull.branch,
    target_branch: "main",
    source_project_id: pull.source.id,
    target_project_id: pull.repository.id,
    references: { full: `${pull.repository.name}!${pull.number}` },
    sha: pull.head,
    updated_at: pull.time,
  });

  const routes = {
    "GET /user": ({ who }) => ({ ...userJson(who.login), bot: who.login === BOT }),
    "GET /users": ({ query }) =>
      world.users.filter((login) => login === query.get("username").toLowerCase()).map(userJson),
    "GET /personal_access_tokens/self": ({ who }) => ({
      scopes: who.writes ? ["api"] : ["read_api", "read_repository"],
    }),
    "GET /projects": ({ who, query }) =>
      [...world.repositories.values()]
        .filter((each) => !query.has("membership") || each.writers.includes(who.login))
        .filter((each) => !(each.archived && query.get("archived") === "false"))
        .map(projectJson),
    [`GET ${PROJECT}`]: ({ repository }) => projectJson(repository),
    [`GET ${PROJECT}/members/all/{user}`]({ repository, params }) {
      const login = found(world.users[params.user - 1]);
      return { ...userJson(login), access_level: repository.writers.includes(login) ? 30 : 20 };
    },
    [`GET ${PROJECT}/repository/branches/{branch}`]: ({ repository, params: { branch } }) =>
      found(world.branchTip(repository, branch), "Branch") && {
        name: branch,
        protected: repository.protected.includes(branch),
      },
    [`GET ${PROJECT}/issues/{issue}`]({ repository, params }) {
      const {
        title,
        body,
        confidential = false,
      } = found(repository.issues.find((each) => each.number === Number(params.issue)));
      return { title, description: body, confidential };
    },
    [`GET ${PROJECT}/merge_requests`]: ({ repository, query }) =>
      repository.pulls.map(requestJson).filter((each) => each.state === (query.get("state") ?? each.state)),
    [`GET ${REQUEST}`]: ({ pull }) => ({
      ...requestJson(pull),
      diff_refs: pull.versions.at(pull.lag-- > 0 ? -2 : -1) ?? null,
    }),
    [`POST ${PROJECT}/statuses/{sha}`]({
      repository,
      params: { sha },
      body: { name, state, description, target_url, ref },
    }) {
      found(world.hasCommit(repository, sha), "Commit");
      if (!ref) found(git(repository.dir, "branch", "--contains", sha), "References for commit");
      if (!/^(pending|running|success|failed|canceled|skipped)$/.test(state))
        throw new Refusal(400, { error: "state does not have a valid value" });
      if ([...(description ?? "")].length > 255)
        throw new Refusal(400, { message: { description: ["is too long (maximum is 255 characters)"] } });
      const last = repository.statuses.findLast((each) => each.sha === sha && each.name === name);
      if (/pending|running/.test(state) && (last?.status === state || last?.status === "running")) {
        throw new Refusal(400, { message: `Cannot transition status via :run from :${last.status}` });
      }
      repository.statuses.push(world.record({ sha, name, status: state, description, target_url }));
      return repository.statuses.at(-1);
    },
    [`GET ${PROJECT}/repository/commits/{sha}/statuses`]: ({ repository, params }) =>
      [...repository.statuses, ...repository.checks.map((job) => ({ ...job, status: CI_STATES[job.state] }))].filter(
        (each) => each.sha === params.sha,
      ),
    ...Object.fromEntries(
      Object.entries(noteRoutes(world, userJson)).map(([route, answer]) => [route.replace(" ", ` ${REQUEST}`), answer]),
    ),
  };
  const patterns = Object.keys(routes).map((route) => [
    route,
    new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
  ]);

  const answerApi = ({ method, url: path, headers, body }) => {
    const { pathname, searchParams: query } = new URL(path, origin);
    const line = `${method} ${pathname.replace(/^\/scm\/api\/v4/, "")}`;
    const [route, pattern] = found(patterns.find(([, each]) => each.test(line)));
    const params = Object.fromEntries(
      Object.entries(pattern.exec(line).groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]),
    );
    const who = world.grantOf(headers.authorization);
    const open =
      !headers.authorization && method === "GET" && params.project && !/notes|discussions|members/.test(route);
    if (!who && !open) throw new Refusal(401, { message: "401 Unauthorized" });
    if (method !== "GET" && !who.writes) {
      throw new Refusal(403, {
        error: "insufficient_scope",
        error_description: "The request requires higher privileges than provided by the access token.",
      });
    }
    const repository = [...world.repositories.values()].find(
      (each) => each.name.toLowerCase() === params.project?.toLowerCase(),
    );
    if (params.project) found(repository && (who || !repository.hidden), "Project");
    const pull = params.iid && found(repository.pulls.find((each) => each.number === Number(params.iid)));
    const result = routes[route]({ who, params, query, body, repository, pull });
    if (!Array.isArray(result)) return json(method === "POST" ? 201 : 200, result);
    const { items, next } = pageOf(result, query, 20);
    // Behind a proxy, GitLab's links name the address that it knows itself by.
    const link = next ? { link: `<http://gitlab.invalid${pathname}?page=${next}>; rel="next"` } : {};
    return json(200, items, { "x-next-page": next ?? "", ...link });
  };

  return {
    ...world.harness,
    answer: world.answering(answerApi),
    tokens: {
      maintainer: world.grant("maintainer"),
      outsider: world.grant("outsider"),
      bot: world.grant(BOT),
      readOnly: world.grant(BOT, { writes: false }),
    },
    env: (token) => ({ GITLAB_URL: url, GITLAB_TOKEN: token }),
    page: ({ repository, number }) => `${url}/${repository}/-/merge_requests/${number}`,
  };
}
