import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Environment } from "../core/host.ts";

/** For what can be made again, such as answers and clones. Not created here. */
export function cacheDirectory(env: Environment): string {
  return xdgDirectory(env, "XDG_CACHE_HOME", ".cache");
}

/** For what must survive a restart, such as the service's queue. Not created here. */
export function stateDirectory(env: Environment): string {
  return xdgDirectory(env, "XDG_STATE_HOME", ".local/state");
}

function xdgDirectory(env: Environment, variable: string, inHome: string): string {
  const base = env[variable];
  // A relative path would land in the reviewed repository, and the XDG specification says to ignore it.
  return join(base && isAbsolute(base) ? base : join(env.HOME || homedir(), inHome), "plumbline");
}

/** For the user's own settings. */
export function configDirectory(env: Environment): string {
  return xdgDirectory(env, "XDG_CONFIG_HOME", ".config");
}
