import { createPrivateKey } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { createAppAuth } from "@octokit/auth-app";
import * as z from "zod";
import { messageOf, PlumblineError } from "../../../core/error.ts";
import type { Host } from "../../../core/host.ts";
import { type Api, remembered } from "../api.ts";
import { time } from "../fields.ts";
import { repositoryPath } from "../repos-routes.ts";
import { clients } from "./client.ts";
import type { AppCredentials, Identity } from "./credentials.ts";
import { botAccount, repositoryRecord } from "./records.ts";

const ADVICE =
  "Check GITHUB_APP_ID and its private key, and that the App is installed on the repository, with permission to read " +
  "contents and to write pull requests and commit statuses.";
/** A token handed to git must outlast the fetch. */
const RENEW_BEFORE_MS = 10 * 60_000;

const installation = z.object({ id: z.int(), suspended_at: z.string().nullish() });
const grant = z.object({
  token: z.string(),
  expires_at: time,
  permissions: z.record(z.string(), z.string()).default({}),
});
type Grant = z.infer<typeof grant>;

async function privateKeyOf(credentials: AppCredentials, host: Host): Promise<string> {
  try {
    const text =
      "key" in credentials ? credentials.key : await readFile(resolve(host.cwd, credentials.keyFile), "utf8");
    // An env file holds the key on one line, with its line ends spelt out.
    return createPrivateKey(text.trim().replaceAll("\\n", "\n")).export({ type: "pkcs8", format: "pem" }).toString();
  } catch (cause) {
    // A key pasted where its path belongs would be quoted in the file error's message.
    const reason = (cause as NodeJS.ErrnoException).code ?? messageOf(cause);
    throw new PlumblineError(
      `Could not read the GitHub App's private key (${reason})`,
      "Set GITHUB_APP_PRIVATE_KEY to the text of the .pem file from the App's settings, or GITHUB_APP_PRIVATE_KEY_FILE to its path.",
    );
  }
}

/** Tokens are minted when needed, each for one repository only. */
export async function appIdentity(apiUrl: string, credentials: AppCredentials, host: Host): Promise<Identity> {
  const auth = createAppAuth({ appId: credentials.appId, privateKey: await privateKeyOf(credentials, host) });
  const client = clients(apiUrl, host);
  const app = client(async () => `Bearer ${(await auth({ type: "app" })).token}`, ADVICE);
  const mint = async (id: number, scope: object): Promise<Grant> =>
    app.parse(grant, (await app.send("POST", `/app/installations/${id}/access_tokens`, scope, true)).data);

  const open = (repository: string): { api: Api; current: (renew: boolean) => Promise<Grant> } => {
    const fresh = (): (() => Promise<Grant>) =>
      remembered(async () => {
        const { id } = await app.get(`${repositoryPath(repository)}/installation`, installation);
        return mint(id, { repositories: [repository.split("/").at(-1)] });
      });
    let held = fresh();
    const current = async (renew: boolean): Promise<Grant> => {
      const used = held;
      const stale = renew || Date.parse((await used()).expires_at) - Date.now() < RENEW_BEFORE_MS;
      if (stale && held === used) held = fresh();
      return held();
    };
    return { current, api: client(async (renew) => `Bearer ${(await current(renew)).token}`, ADVICE) };
  };
  const opened = new Map<string, ReturnType<typeof open>>();
  const of = (repository: string): ReturnType<typeof open> => opened.getOrInsertComputed(repository, open);

  return {
    api: (repository) => of(repository).api,
    token: async (repository) => (await of(repository).current(false)).token,
    self: async () => botAccount((await app.get("/app", z.object({ slug: z.string() }))).slug),
    async repositories() {
      const found = [];
      for (const { id, suspended_at } of await app.list("/app/installations", installation)) {
        if (suspended_at) continue;
        const { token } = await mint(id, { permissions: { metadata: "read" } });
        const api = client(async () => `Bearer ${token}`, ADVICE);
        found.push(...(await api.list("/installation/repositories", repositoryRecord, "repositories")));
      }
      return found;
    },
    async obstacle(repository) {
      const { permissions } = await of(repository).current(false);
      return permissions.pull_requests === "write" ? null : "The GitHub App may not write pull requests";
    },
  };
}
