import { knownServers, parsePage } from "../adapters/forges/location.ts";
import { type Server, setting } from "../adapters/forges/server.ts";
import { PlumblineError } from "../core/error.ts";
import { type Forge, ForgeError } from "../core/forge.ts";
import type { Host } from "../core/host.ts";
import type { PullRequestRef } from "../core/review.ts";

export async function connect(server: Server, host: Host): Promise<Forge> {
  const forge = await server.connect(host);
  const login = setting(host.env, "PLUMBLINE_BOT_LOGIN");
  return login ? { ...forge, self: async () => ({ login, bot: true }) } : forge;
}

/** The forge that a report names, if the operator has configured it. Sends no request and runs no git. */
export async function openForge(ref: PullRequestRef, host: Host): Promise<Forge> {
  const { server, id } = parsePage(ref.url, host.env);
  if (server.kind !== ref.forge || id.repository !== ref.repository || id.number !== ref.number) {
    throw new PlumblineError(
      `${ref.url} is not the page of ${ref.repository}#${ref.number} on ${ref.forge}`,
      "The report has been edited. Review the pull request again.",
    );
  }
  return connect(server, host);
}

/** Every forge that the environment holds credentials for. */
export async function configuredForges(host: Host): Promise<Forge[]> {
  const servers = knownServers(host.env).filter((server) => server.hasCredentials);
  return Promise.all(servers.map((server) => connect(server, host)));
}

/** Fails before any model is paid, if the token is wrong (`unauthorized`) or known to be unable to post (`refused`). */
export async function assertCanPost(forge: Forge, repository: string): Promise<void> {
  const obstacle = await forge.postingObstacle(repository);
  if (obstacle) {
    const advice = "docs/forges.md lists the token and the permissions that each forge needs.";
    throw new ForgeError("refused", `Cannot post to ${forge.url}/${repository}: ${obstacle}`, advice);
  }
  await forge.self();
}
