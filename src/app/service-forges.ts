import { knownServers, SET_UP_ADVICE } from "../adapters/forges/location.ts";
import { PlumblineError } from "../core/error.ts";
import type { ForgeKind } from "../core/forge.ts";
import type { Environment } from "../core/host.ts";

export { isRepositoryName } from "../adapters/forges/fields.ts";

/** The kinds of forge that the environment holds credentials for. Loads no client and sends nothing. */
export function servedForges(env: Environment): ForgeKind[] {
  const kinds = knownServers(env).flatMap((server) => (server.hasCredentials ? [server.kind] : []));
  if (kinds.length === 0)
    throw new PlumblineError("No forge is configured", `For github.com, set GITHUB_TOKEN. ${SET_UP_ADVICE}`);
  return kinds;
}
