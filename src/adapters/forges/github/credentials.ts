import * as z from "zod";
import { type Account, failedAs } from "../../../core/forge.ts";
import type { Host } from "../../../core/host.ts";
import { isForkJob } from "../actions-job.ts";
import type { Api } from "../api.ts";
import { repositoryPath } from "../repos-routes.ts";
import { clients, graphqlAt } from "./client.ts";
import { account, botAccount, repositoryRecord } from "./records.ts";

export type AppCredentials = { readonly appId: string } & ({ readonly key: string } | { readonly keyFile: string });
export type GitHubCredentials = { readonly token: string | null } | AppCredentials;

/** What differs between a token and an App. */
export interface Identity {
  api(repository: string): Api;
  token(repository: string): Promise<string | null>;
  self(): Promise<Account>;
  repositories(): Promise<readonly z.infer<typeof repositoryRecord>[]>;
  obstacle(repository: string): Promise<string | null>;
}

export function tokenIdentity(apiUrl: string, token: string | null, host: Host): Identity {
  const api = clients(apiUrl, host)(async () => token && `Bearer ${token}`);
  /** An installation's token, which the Actions token is, may not use the routes under /user. */
  const unlessInstallation = <T>(asUser: Promise<T>, asInstallation: () => Promise<T>): Promise<T> =>
    asUser.catch((error: unknown) => {
      if (failedAs(error, "refused")) return asInstallation();
      throw error;
    });
  const viewer = z.object({ viewer: z.object({ login: z.string() }) });
  return {
    api: () => api,
    token: async () => token,
    self: () =>
      unlessInstallation(api.get("/user", account), async () =>
        botAccount((await graphqlAt(apiUrl)(api, "query { viewer { login } }", {}, viewer)).viewer.login),
      ),
    repositories: () =>
      unlessInstallation(api.list("/user/repos", repositoryRecord), () =>
        api.list("/installation/repositories", repositoryRecord, "repositories"),
      ),
    async obstacle(repository) {
      if (!token) return "GITHUB_TOKEN is not set";
      const { headers, data } = await api.send("GET", repositoryPath(repository));
      const found = api.parse(repositoryRecord, data);
      if (found.archived) return `${repository} is archived`;
      // Only a classic token's scopes are told. For the others the header is missing or empty.
      const scopes = headers.get("x-oauth-scopes")?.match(/[^\s,]+/g);
      if (scopes && !scopes.includes("repo") && (found.private || !scopes.includes("public_repo"))) {
        return "GITHUB_TOKEN lacks the repo scope";
      }
      // A private repository can choose to give forks a token that writes.
      const forFork = !found.private && (await isForkJob(host.env));
      return forFork ? "GitHub gives a fork's pull request a read-only token" : null;
    },
  };
}
