import { PlumblineError } from "../../../core/error.ts";
import type { Environment } from "../../../core/host.ts";
import { actionsJob, inGiteaActions } from "../actions-job.ts";
import { type ForgeDriver, type Server, setting, tokenSetting, urlSetting } from "../server.ts";
import type { GitHubCredentials } from "./credentials.ts";

const PUBLIC_API = "https://api.github.com";

function credentialsOf(env: Environment): GitHubCredentials {
  const appId = setting(env, "GITHUB_APP_ID");
  if (!appId) return { token: tokenSetting(env, "GITHUB_TOKEN", "GH_TOKEN") };
  const key = setting(env, "GITHUB_APP_PRIVATE_KEY");
  const keyFile = setting(env, "GITHUB_APP_PRIVATE_KEY_FILE");
  if (key) return { appId, key };
  if (keyFile) return { appId, keyFile };
  throw new PlumblineError(
    "GITHUB_APP_ID is set without the App's private key",
    "Set GITHUB_APP_PRIVATE_KEY to the key, or GITHUB_APP_PRIVATE_KEY_FILE to its path.",
  );
}

/** github.com and ghe.com have their API on a host of its own, and Enterprise Server has it under /api/v3. */
function server(given: string, credentials: GitHubCredentials): Server {
  const cloud = /^https:\/\/(?:api\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(given)?.[1];
  const url = cloud ? `https://${cloud}` : given.replace(/\/api\/v3$/, "");
  const apiUrl = cloud ? `https://api.${cloud}` : `${url}/api/v3`;
  return {
    kind: "github",
    url,
    hasCredentials: !("token" in credentials) || credentials.token !== null,
    connect: async (host) => (await import("./forge.ts")).connectGitHub(url, apiUrl, credentials, host),
  };
}

export const github: ForgeDriver = {
  kind: "github",
  page: /^\/([^/]+\/[^/]+)\/pull\/(\d+)(?:[/.]|$)/i,
  setUp: "for GitHub Enterprise Server, set GITHUB_API_URL and GITHUB_TOKEN",
  servers(env) {
    const anonymous = server(PUBLIC_API, { token: null });
    if (inGiteaActions(env)) return [anonymous];
    return [
      server(urlSetting(env, "GITHUB_API_URL", "GITHUB_SERVER_URL") ?? PUBLIC_API, credentialsOf(env)),
      anonymous,
    ];
  },
  job: async (env) => (inGiteaActions(env) ? null : actionsJob(env)),
};
