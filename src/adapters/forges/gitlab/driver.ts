import { type ForgeDriver, type Server, setting, tokenSetting, urlSetting } from "../server.ts";

const HOSTED = "https://gitlab.com";

function server(url: string, token: string | null): Server {
  return {
    kind: "gitlab",
    url,
    hasCredentials: token !== null,
    connect: async (host) => (await import("./forge.ts")).connectGitLab(url, token, host),
  };
}

export const gitlab: ForgeDriver = {
  kind: "gitlab",
  page: /^\/(.+?)(?:\/-)?\/merge_requests\/(\d+)(?:[/.]|$)/i,
  setUp: "for GitLab, set GITLAB_URL and GITLAB_TOKEN",
  servers(env) {
    // A token kept for the glab command belongs to its GITLAB_HOST, and not to gitlab.com.
    const url = urlSetting(env, "GITLAB_URL", "CI_SERVER_URL", "GITLAB_HOST")?.replace(/\/api\/v4$/, "") ?? HOSTED;
    return [server(url, tokenSetting(env, "GITLAB_TOKEN")), server(HOSTED, null)];
  },
  async job(env) {
    // A fork's pipeline runs in the fork, but its merge request is the parent's.
    const repository = setting(env, "CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_PATH");
    if (!repository || !env.GITLAB_CI) return null;
    return { repository, number: Number(env.CI_MERGE_REQUEST_IID) || null };
  },
};
