import { json, STAGEHAND } from "./front.ts";
import { PASSWORD, startGiteaProcess } from "./gitea-process.ts";

/** The harness's view of a real Gitea. */
export async function startGitea(origin, program) {
  const { tokens, send, stop } = await startGiteaProcess(program, origin);
  const api = async (who, method, path, body) => {
    const headers = { [STAGEHAND]: "1", authorization: `token ${tokens[who]}`, "content-type": "application/json" };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : null;
  };

  /** Sends a form of the web pages, for what the API cannot do. */
  const submitForm = async (login, path, fields) => {
    const cookies = new Map();
    const visit = async (page, form) => {
      const response = await fetch(origin + page, {
        method: form ? "POST" : "GET",
        redirect: "manual",
        headers: { [STAGEHAND]: "1", cookie: [...cookies].map((pair) => pair.join("=")).join("; ") },
        body: form && new URLSearchParams({ _csrf: cookies.get("_csrf") ?? "", ...form }),
      });
      for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(";")[0].split("="));
      const text = await response.text();
      if (response.status >= 400)
        throw new Error(`Gitea answered ${response.status} to ${page}: ${text.slice(0, 200)}`);
    };
    await visit("/user/login", { user_name: login, password: PASSWORD });
    await visit("/user/settings/appearance");
    await visit(path, fields);
  };

  const inline = (who, { repository, number }, commit, comment) =>
    api(who, "POST", `/repos/${repository}/pulls/${number}/reviews`, {
      event: "COMMENT",
      commit_id: commit,
      comments: [comment],
    });

  return {
    url: origin,
    bot: "plumbline",
    tokens,
    api,
    env: (token) => ({ GITEA_URL: origin, GITEA_TOKEN: token }),
    page: ({ repository, number }) => `${origin}/${repository}/pulls/${number}`,
    gitRef: (number) => `refs/pull/${number}/head`,
    answer: (request) => send(request).catch(() => json(502, { message: "Gitea has stopped" })),
    stop,
    async createRepository(name, { owner = "maintainer", hidden = true } = {}) {
      const route = owner === "maintainer" ? "/user/repos" : `/orgs/${owner}/repos`;
      const { full_name } = await api("maintainer", "POST", route, { name, private: hidden });
      await api("maintainer", "PUT", `/repos/${full_name}/collaborators/plumbline`, { permission: "write" });
      await api("maintainer", "PUT", `/repos/${full_name}/collaborators/outsider`, { permission: "read" });
      return full_name;
    },
    fork: async (repository) => (await api("outsider", "POST", `/repos/${repository}/forks`, {})).full_name,
    async openPull({ repository, headRepository, branch, title, description, draft, labels }) {
      const fork = headRepository !== repository;
      const ids = [];
      for (const name of labels)
        ids.push((await api("maintainer", "POST", `/repos/${repository}/labels`, { name, color: "#888888" })).id);
      const fields = {
        title: draft ? `WIP: ${title}` : title,
        body: description,
        base: "main",
        head: fork ? `outsider:${branch}` : branch,
        labels: ids,
      };
      return (await api(fork ? "outsider" : "maintainer", "POST", `/repos/${repository}/pulls`, fields)).number;
    },
    openIssue: async (repository, title, body) =>
      (await api("maintainer", "POST", `/repos/${repository}/issues`, { title, body })).number,
    close: ({ repository, number }) =>
      api("maintainer", "PATCH", `/repos/${repository}/pulls/${number}`, { state: "closed" }),
    protect: (repository, branch) =>
      api("maintainer", "POST", `/repos/${repository}/branch_protections`, { rule_name: branch }),
    reportCi: (repository, sha, name, state) =>
      api("maintainer", "POST", `/repos/${repository}/statuses/${sha}`, { context: name, state }),
    addWebhook: (repository, url, secret) =>
      api("maintainer", "POST", `/repos/${repository}/hooks`, {
        type: "gitea",
        active: true,
        events: ["pull_request", "issue_comment"],
        config: { url, content_type: "json", secret },
      }),
    leavePendingReview: ({ repository, number }, path, line, body) =>
      api("bot", "POST", `/repos/${repository}/pulls/${number}/reviews`, {
        event: "PENDING",
        body,
        comments: [{ path, body, new_position: line }],
      }),
    person: (login, id) => ({
      login,
      comment: (body) => api(login, "POST", `/repos/${id.repository}/issues/${id.number}/comments`, { body }),
      startThread: (path, line, body) => inline(login, id, undefined, { path, body, new_position: line }),
      reply: (thread, body) =>
        inline(login, id, thread.commit, { path: thread.path, body, [`${thread.side}_position`]: thread.line }),
      resolve: (thread) =>
        submitForm(login, `/${id.repository}/issues/resolve_conversation`, {
          origin: "timeline",
          action: "Resolve",
          comment_id: thread.id,
        }),
      react: (thread, vote) =>
        api(login, "POST", `/repos/${id.repository}/issues/comments/${thread.id}/reactions`, {
          content: vote === "up" ? "+1" : "-1",
        }),
    }),
  };
}
