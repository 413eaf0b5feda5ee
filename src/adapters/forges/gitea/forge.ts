import * as z from "zod";
import type { Forge } from "../../../core/forge.ts";
import type { Host } from "../../../core/host.ts";
import { createApi, remembered } from "../api.ts";
import { jsonExchange } from "../exchange.ts";
import { cut, gitAccessOf, latestStatuses } from "../fields.ts";
import { pullPath, repositoryPath, reposRoutes } from "../repos-routes.ts";
import { account, pull, pullRequestOf, status } from "./records.ts";
import { giteaThreads } from "./threads.ts";
import { canWrite } from "./write-access.ts";

const MAX_DESCRIPTION = 255;
const repositoryRecord = z.object({ id: z.int(), full_name: z.string(), archived: z.boolean() });

export function connectGitea(url: string, token: string | null, host: Host): Forge {
  const apiUrl = `${url}/api/v1`;
  const api = createApi(
    {
      name: "Gitea",
      tokenAdvice:
        "Set GITEA_TOKEN to a token with the scopes write:repository, write:issue and read:user, of an account with write access.",
      url: apiUrl,
      exchange: jsonExchange(host),
      authorization: async () => token && `token ${token}`,
      pageSize: "limit=50",
      isLastPage: (headers, seen) => seen >= Number(headers.get("x-total-count") ?? Number.NaN),
    },
    host,
  );
  const self = remembered(() => api.get("/user", account));
  const version = remembered(() => api.get("/version", z.object({ version: z.string() })));
  // Forgejo numbers its own releases, and names the Gitea that it is compatible with: 11.0.1+gitea-1.22.0.
  const since = async (minor: number): Promise<boolean> => {
    const [major = 0, found = 0] = (await version()).version
      .replace(/^.*\+gitea-/, "")
      .split(".")
      .map(Number);
    return major > 1 || found >= minor;
  };

  return {
    kind: "gitea",
    url,
    self,
    ...reposRoutes(() => api, account),
    ...giteaThreads(api, self, since),
    capabilities: async () => ({
      filePages: "src/commit",
      ranges: false,
      suggestions: "none",
      resolve: await since(26),
      maxBody: 65_536,
    }),
    async postingObstacle(repository) {
      if (!token) return "GITEA_TOKEN is not set";
      return (await api.get(repositoryPath(repository), repositoryRecord)).archived
        ? `${repository} is archived`
        : null;
    },
    canWrite: (repository, login) => canWrite(api, repository, login, host),
    repositories: async () =>
      (await api.list("/user/repos", repositoryRecord)).filter((each) => !each.archived).map((each) => each.full_name),
    gitAccess: async (repository) => gitAccessOf(url, repository, "plumbline", token),

    pullRequest: async (id) => pullRequestOf(url, await api.get(pullPath(id), pull)),
    openPullRequests: async (repository) =>
      (await api.list(`${repositoryPath(repository)}/pulls?state=open&sort=oldest`, pull)).map((each) =>
        pullRequestOf(url, each),
      ),

    async setStatus(repository, sha, { name, state, description, url: target }) {
      await api.send("POST", `${repositoryPath(repository)}/statuses/${encodeURIComponent(sha)}`, {
        context: name,
        state,
        description: cut(description, MAX_DESCRIPTION),
        target_url: target ?? "",
      });
    },
    statuses: async (repository, sha) =>
      latestStatuses(await api.list(`${repositoryPath(repository)}/statuses/${encodeURIComponent(sha)}`, status)),
  };
}
