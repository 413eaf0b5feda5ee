import * as z from "zod";
import type { Forge, PullRequestId } from "../../../core/forge.ts";
import type { Host } from "../../../core/host.ts";
import { orNull, remembered } from "../api.ts";
import { cut, gitAccessOf, latestStatuses, text } from "../fields.ts";
import { commentsPath, pullPath, repositoryPath } from "../repos-paths.ts";
import { graphqlAt } from "./client.ts";
import { type GitHubCredentials, tokenIdentity } from "./credentials.ts";
import { checkRun, comment, pull, pullRequestOf, status } from "./records.ts";
import { postPastPending, postReview } from "./reviews.ts";
import { readThreads } from "./threads.ts";

const MAX_DESCRIPTION = 140;
const RESOLVE = "mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { isResolved } } }";
const resolved = z.object({ resolveReviewThread: z.object({ thread: z.object({ isResolved: z.literal(true) }) }) });

export async function connectGitHub(
  url: string,
  apiUrl: string,
  credentials: GitHubCredentials,
  host: Host,
): Promise<Forge> {
  const identity =
    "token" in credentials
      ? tokenIdentity(apiUrl, credentials.token, host)
      : await (await import("./app.ts")).appIdentity(apiUrl, credentials, host);
  const { api } = identity;
  const graphql = graphqlAt(apiUrl);
  const edit = async (id: PullRequestId, kind: "issues" | "pulls", commentId: string, body: string): Promise<void> => {
    await api(id.repository).send(
      "PATCH",
      `${repositoryPath(id.repository)}/${kind}/comments/${encodeURIComponent(commentId)}`,
      { body },
    );
  };

  return {
    kind: "github",
    url,
    capabilities: async () => ({
      ranges: true,
      suggestions: "range",
      resolve: true,
      maxBody: 65_536,
    }),
    self: remembered(identity.self),
    postingObstacle: identity.obstacle,
    async canWrite(repository, login) {
      const path = `${repositoryPath(repository)}/collaborators/${encodeURIComponent(login)}/permission`;
      const role = await api(repository)
        .get(path, z.object({ permission: z.string() }))
        .catch(orNull);
      return role?.permission === "admin" || role?.permission === "write";
    },
    repositories: async () =>
      (await identity.repositories()).filter((each) => !each.archived).map((each) => each.full_name),
    gitAccess: async (repository) => gitAccessOf(url, repository, "x-access-token", await identity.token(repository)),
    async isProtected(repository, branch) {
      const path = `${repositoryPath(repository)}/branches/${encodeURIComponent(branch)}`;
      return (await api(repository).get(path, z.object({ protected: z.boolean() }))).protected;
    },
    issue: async (repository, number) =>
      api(repository).get(
        `${repositoryPath(repository)}/issues/${number}`,
        z.object({ title: z.string(), body: text }),
      ),
    pullRequest: async (id) => pullRequestOf(url, await api(id.repository).get(pullPath(id), pull)),
    async openPullRequests(repository) {
      const found = await api(repository).list(`${repositoryPath(repository)}/pulls?state=open&direction=asc`, pull);
      return found.map((each) => pullRequestOf(url, each));
    },
    comments: async (id) => api(id.repository).list(commentsPath(id), comment),
    async comment(id, body) {
      const client = api(id.repository);
      return client.parse(comment, (await client.send("POST", commentsPath(id), { body })).data, false);
    },
    editComment: (id, commentId, body) => edit(id, "issues", commentId, body),
    threads: (id, options) => readThreads(api(id.repository), graphql, id, options?.reactions ?? false),
    review: async (id, review) => postReview(api(id.repository), pullPath(id), review),
    editThreadComment: (id, _thread, commentId, body) => edit(id, "pulls", commentId, body),
    reply: async (id, thread, body) =>
      postPastPending(
        api(id.repository),
        pullPath(id),
        `/comments/${encodeURIComponent(thread.comments[0].id)}/replies`,
        { body },
      ),
    async resolve(id, thread) {
      await graphql(api(id.repository), RESOLVE, { id: thread.id }, resolved);
    },
    async setStatus(repository, sha, { name, state, description, url: target }) {
      await api(repository).send("POST", `${repositoryPath(repository)}/statuses/${encodeURIComponent(sha)}`, {
        context: name,
        state,
        // GitHub refuses characters beyond the Basic Multilingual Plane here, such as emoji.
        description: cut(description.replace(/[\u{10000}-\u{10ffff}]/gu, ""), MAX_DESCRIPTION),
        target_url: target,
      });
    },
    async statuses(repository, sha, { checkRuns = true } = {}) {
      const path = `${repositoryPath(repository)}/commits/${encodeURIComponent(sha)}`;
      const [statuses, runs] = await Promise.all([
        api(repository).list(`${path}/statuses`, status),
        checkRuns ? api(repository).list(`${path}/check-runs?filter=latest`, checkRun, "check_runs") : [],
      ]);
      // Two workflows may each have a job of one name, so check runs are not merged by it.
      return [...latestStatuses(statuses), ...runs.map(({ id: _, ...run }) => run)];
    },
  };
}
