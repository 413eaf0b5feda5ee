import { actionsJob, inGiteaActions } from "../actions-job.ts";
import { type ForgeDriver, type Server, tokenSetting, urlSetting } from "../server.ts";

function server(url: string, token: string | null): Server {
  return {
    kind: "gitea",
    url,
    hasCredentials: token !== null,
    connect: async (host) => (await import("./forge.ts")).connectGitea(url, token, host),
  };
}

export const gitea: ForgeDriver = {
  kind: "gitea",
  page: /^\/([^/]+\/[^/]+)\/pulls\/(\d+)(?:[/.]|$)/i,
  setUp: "for Gitea or Forgejo, set GITEA_URL and GITEA_TOKEN",
  servers(env) {
    const jobUrl = inGiteaActions(env) ? urlSetting(env, "GITHUB_SERVER_URL") : null;
    const url = urlSetting(env, "GITEA_URL")?.replace(/\/api\/v1$/, "") ?? jobUrl;
    const token = tokenSetting(env, "GITEA_TOKEN", ...(jobUrl && url === jobUrl ? ["GITHUB_TOKEN"] : []));
    return [...(url ? [server(url, token)] : []), server("https://codeberg.org", null)];
  },
  job: async (env) => (inGiteaActions(env) ? actionsJob(env) : null),
};
