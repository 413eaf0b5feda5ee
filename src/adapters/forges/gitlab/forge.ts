import * as z from "zod";
import { type Forge, failedAs, fallback, type PullRequestId, sameAccount } from "../../../core/forge.ts";
import type { Host } from "../../../core/host.ts";
import { pause } from "../../../core/pause.ts";
import { createApi, remembered } from "../api.ts";
import { jsonExchange } from "../exchange.ts";
import { cut, gitAccessOf, latestStatuses, text } from "../fields.ts";
import { gitlabDiscussions } from "./discussions.ts";
import {
  account,
  type MergeRequest,
  mergeRequest,
  projectPath,
  pullRequestOf,
  requestPath,
  status,
} from "./records.ts";

const DEVELOPER = 30;
const MAX_DESCRIPTION = 255;
/** GitLab builds a merge request's diff in the background, after it is opened and after each push. */
const DIFF_WAITS_MS = [100, 400, 1000, 2000, 4000, 8000];
const STATES = { pending: "running", success: "success", failure: "failed", error: "failed" } as const;
const TOKEN_ADVICE =
  "Set GITLAB_TOKEN to a project, group or personal access token with the api scope and the Developer role.";
const JOB_TOKEN = "CI_JOB_TOKEN can neither read discussions nor post";

const project = z.object({ id: z.int(), path_with_namespace: z.string() });
const member = z.object({ id: z.int(), username: z.string(), access_level: z.int(), state: z.string() });

export function connectGitLab(url: string, given: string | null, host: Host): Forge {
  const jobToken = host.env.CI_JOB_TOKEN;
  const token = given === jobToken ? null : given;
  const apiUrl = `${url}/api/v4`;
  const api = createApi(
    {
      name: "GitLab",
      tokenAdvice: jobToken && !token ? `${JOB_TOKEN}. ${TOKEN_ADVICE}` : TOKEN_ADVICE,
      url: apiUrl,
      exchange: jsonExchange(host),
      authorization: async () => token && `Bearer ${token}`,
      pageSize: "per_page=100",
      isLastPage: (headers) => headers.get("x-next-page") === "",
    },
    host,
  );

  const readRequest = async (id: PullRequestId): Promise<MergeRequest> => {
    let found = await api.get(requestPath(id), mergeRequest);
    for (const wait of DIFF_WAITS_MS) {
      if (found.state !== "opened" || found.diff_refs?.head_sha === found.sha) break;
      await pause(wait, host.signal);
      found = await api.get(requestPath(id), mergeRequest);
    }
    return found;
  };
  const openPullRequests: Forge["openPullRequests"] = async (repository) =>
    (await api.list(`${projectPath(repository)}/merge_requests?state=opened&sort=asc`, mergeRequest)).map((each) =>
      pullRequestOf(url, each),
    );

  return {
    kind: "gitlab",
    url,
    ...gitlabDiscussions(api, url, readRequest),
    capabilities: async () => ({
      filePages: "-/blob",
      ranges: true,
      suggestions: "offset",
      resolve: true,
      maxBody: 1_000_000,
    }),
    self: remembered(() => api.get("/user", account)),
    async postingObstacle(repository) {
      if (!token)
        return jobToken ? `GITLAB_TOKEN is not set to an access token, and ${JOB_TOKEN}` : "GITLAB_TOKEN is not set";
      const { archived } = await api.get(projectPath(repository), z.object({ archived: z.boolean().optional() }));
      if (archived) return `${repository} is archived`;
      // Old servers lack this route, and it turns down OAuth tokens.
      const own = await api
        .get("/personal_access_tokens/self", z.object({ scopes: z.array(z.string()) }))
        .catch(fallback(null, "not-found", "rejected", "refused", "unauthorized"));
      return own && !own.scopes.includes("api") ? "GITLAB_TOKEN lacks the api scope" : null;
    },
    async canWrite(repository, login) {
      const [user] = await api.get(`/users?username=${encodeURIComponent(login)}`, z.array(z.object({ id: z.int() })));
      const found =
        user &&
        (await api.get(`${projectPath(repository)}/members/all/${user.id}`, member).catch(fallback(null, "not-found")));
      return (
        !!found &&
        sameAccount({ login }, { login: found.username }) &&
        found.state === "active" &&
        found.access_level >= DEVELOPER
      );
    },
    repositories: async () =>
      (await api.list("/projects?membership=true&archived=false&simple=true&order_by=id&sort=asc", project)).map(
        (each) => each.path_with_namespace,
      ),
    gitAccess: async (repository) => gitAccessOf(url, repository, "oauth2", token),
    async isProtected(repository, branch) {
      const path = `${projectPath(repository)}/repository/branches/${encodeURIComponent(branch)}`;
      return (await api.get(path, z.object({ protected: z.boolean() }))).protected;
    },
    async issue(repository, number) {
      const found = await api.get(
        `${projectPath(repository)}/issues/${number}`,
        z.object({ title: z.string(), description: text, confidential: z.boolean() }),
      );
      // Whoever can read the merge request will read what the model makes of it.
      return found.confidential ? { title: "", body: "" } : { title: found.title, body: found.description };
    },
    pullRequest: async (id) => pullRequestOf(url, await readRequest(id)),
    openPullRequests,
    async setStatus(repository, sha, { name, state, description, url: target }) {
      const fields = {
        name,
        state: STATES[state],
        description: cut(description, MAX_DESCRIPTION),
        ...(target && { target_url: target }),
      };
      const path = `${projectPath(repository)}/statuses/${encodeURIComponent(sha)}`;
      await api
        .send("POST", path, fields)
        .catch(async (error: unknown) => {
          // A status needs a ref, and a fork's commit is on none of this project's branches.
          if (!failedAs(error, "not-found") || !/References for commit/.test(error.message)) throw error;
          const ref = (await openPullRequests(repository)).find(({ head }) => head.sha === sha)?.gitRef;
          if (!ref) throw error;
          await api.send("POST", path, { ...fields, ref });
        })
        .catch((error: unknown) => {
          // A status is a job to GitLab, and a running job cannot be started again.
          if (!(state === "pending" && failedAs(error, "rejected") && /cannot transition/i.test(error.message)))
            throw error;
        });
    },
    statuses: async (repository, sha) =>
      latestStatuses(
        await api.list(`${projectPath(repository)}/repository/commits/${encodeURIComponent(sha)}/statuses`, status),
      ),
  };
}
