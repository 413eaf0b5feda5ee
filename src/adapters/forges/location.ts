import { PlumblineError } from "../../core/error.ts";
import type { PullRequestId } from "../../core/forge.ts";
import type { Environment } from "../../core/host.ts";
import { DRIVERS } from "./drivers.ts";
import { isRepositoryName } from "./fields.ts";
import type { Job, Server } from "./server.ts";

export interface Project {
  readonly server: Server;
  readonly repository: string;
}

export const SET_UP_ADVICE = `Name the server and its token: ${DRIVERS.map((driver) => driver.setUp).join("; ")}.`;

/** The more specific first, since two forges can share a host under different paths. */
export function knownServers(env: Environment): Server[] {
  return DRIVERS.flatMap((driver) => driver.servers(env)).sort((a, b) => b.url.length - a.url.length);
}

/** The rest of the path, if the URL is on the server. */
function pathBelow(server: Server, url: URL): string | null {
  const { origin, pathname } = new URL(`${server.url}/`);
  return url.origin === origin && url.pathname.startsWith(pathname) ? url.pathname.slice(pathname.length - 1) : null;
}

/** The pull request that a page's URL names, whichever of its tabs or comments the URL points at. */
export function parsePage(text: string, env: Environment): { server: Server; id: PullRequestId } {
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  const advice = "Give a pull request's number, or the URL of its page.";
  if (!url || !/\/\d/.test(url.pathname)) {
    throw new PlumblineError(
      `${JSON.stringify(text.replace(/\/\/[^/]*@/, "//"))} does not name a pull request`,
      advice,
    );
  }
  for (const server of knownServers(env)) {
    const page = DRIVERS.find((driver) => driver.kind === server.kind)?.page.exec(pathBelow(server, url) ?? "");
    const [, repository = "", number] = page ?? [];
    if (isRepositoryName(repository)) return { server, id: { repository, number: Number(number) } };
  }
  throw new PlumblineError(
    `${url.origin}${url.pathname} is not a pull request of a forge that is configured`,
    SET_UP_ADVICE,
  );
}

/** A remote as a URL. Git's `user@host:path` is SSH. Null for a folder. */
export function remoteUrl(remote: string): URL | null {
  const scp = remote.includes("://") ? null : /^((?:[^@/]+@)?(?:\[[^\]]+\]|[^:/]{2,})):\/?(.+)$/.exec(remote);
  const url = URL.parse(scp ? `ssh://${scp[1]}/${scp[2]}` : remote);
  return url?.hostname ? url : null;
}

/**
 * The repository that a git remote names. Only the configured address is ever called, so a remote need not have its
 * scheme; and SSH has another port and no subpath.
 */
export function parseRemote(remote: string, env: Environment): Project | null {
  const url = remoteUrl(remote);
  if (!url) return null;
  const overHttp = /^https?:$/.test(url.protocol);
  const hostname = url.hostname.toLowerCase();
  for (const server of knownServers(env)) {
    const own = new URL(server.url);
    const sameHost = ["", "www.", "ssh.", "altssh."].some((prefix) => hostname === prefix + own.hostname);
    if (!sameHost || (overHttp && url.port !== own.port)) continue;
    const path = overHttp ? pathBelow(server, new URL(own.origin + url.pathname)) : url.pathname;
    const repository = path?.replace(/^\/+|(\.git)?\/*$/g, "") ?? "";
    if (isRepositoryName(repository)) return { server, repository };
  }
  return null;
}

export async function currentJob(env: Environment): Promise<(Job & Project) | null> {
  for (const driver of DRIVERS) {
    const job = await driver.job(env);
    // A runner may know the server by another address than the one that the operator gave.
    const [server] = job ? driver.servers(env) : [];
    if (job && server) return { ...job, server };
  }
  return null;
}
