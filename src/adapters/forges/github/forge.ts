import * as z from "zod";
import type { Forge } from "../../../core/forge.ts";
import { fallback } from "../../../core/forge.ts";
import type { Host } from "../../../core/host.ts";
import { remembered } from "../api.ts";
import { cut, gitAccessOf, latestStatuses } from "../fields.ts";
import { pullPath, repositoryPath, reposRoutes } from "../repos-routes.ts";
import { graphqlAt } from "./client.ts";
import { type GitHubCredentials, tokenIdentity } from "./credentials.ts";
import { account, checkRun, pull, pullRequestOf, status } from "./records.ts";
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

  return {
    kind: "github",
    url,
    ...reposRoutes(api, account),
    capabilities: async () => ({
      filePages: "blob",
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
        .catch(fallback(null, "not-found"));
      return role?.permission === "admin" || role?.permission === "write";
    },
    repositories: async () =>
      (await identity.repositories()).filter((each) => !each.archived).map((each) => each.full_name),
    gitAccess: async (repository) => gitAccessOf(url, repository, "x-access-token", await identity.token(repository)),

    pullRequest: async (id) => pullRequestOf(url, await api(id.repository).get(pullPath(id), pull)),
    async openPullRequests(repository) {
      const found = await api(repository).list(`${repositoryPath(repository)}/pulls?state=open&direction=asc`, pull);
      return found.map((each) => pullRequestOf(url, each));
    },

    threads: (id, options) => readThreads(api(id.repository), graphql, id, options?.reactions ?? false),
    review: async (id, review) => postReview(api(id.repository), pullPath(id), review),
    async editThreadComment({ repository }, _thread, commentId, body) {
      const path = `${repositoryPath(repository)}/pulls/comments/${encodeURIComponent(commentId)}`;
      await api(repository).send("PATCH", path, { body });
    },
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
