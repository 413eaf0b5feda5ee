import {
  currentJob,
  type Project,
  parsePage,
  parseRemote,
  remoteUrl,
  SET_UP_ADVICE,
} from "../adapters/forges/location.ts";
import { remoteUrls } from "../adapters/git/remote.ts";
import { findRepository } from "../adapters/git/repository.ts";
import { PlumblineError } from "../core/error.ts";
import type { Forge, PullRequestId } from "../core/forge.ts";
import type { Host } from "../core/host.ts";
import { connect } from "./forge.ts";

/** A number (`12`, `#12`, `!12`), the URL of a page, or true for the one that this CI job runs for. */
export type PullRequestName = string | number | true;

async function findProject(host: Host): Promise<Project> {
  const job = await currentJob(host.env);
  if (job) return job;
  const repository = await findRepository(host.cwd, host);
  const remotes = repository ? await remoteUrls(repository.git) : [];
  const [project] = remotes.flatMap((remote) => parseRemote(remote, host.env) ?? []);
  if (project) return project;
  const hosts = new Set(remotes.flatMap((remote) => remoteUrl(remote)?.hostname ?? []));
  if (hosts.size > 0) throw new PlumblineError(`No forge is configured for ${[...hosts].join(" or ")}`, SET_UP_ADVICE);
  throw new PlumblineError(
    `${host.cwd} ${repository ? "has no remote on a forge" : "is not in a git repository"}`,
    "Run the command in a clone of the repository, or give the pull request's URL.",
  );
}

/** The forge and repository of this CI job, or else of the clone's remote. Sends no request. */
export async function locateRepository(host: Host): Promise<{ forge: Forge; repository: string }> {
  const { server, repository } = await findProject(host);
  return { forge: await connect(server, host), repository };
}

async function numberOf(name: PullRequestName, host: Host): Promise<number | null> {
  if (name !== true) {
    const digits = /^[#!]?(\d{1,9})$/.exec(String(name).trim())?.[1];
    return Number(digits) || null;
  }
  const number = (await currentJob(host.env))?.number;
  if (number) return number;
  throw new PlumblineError("This is not a pull request's CI job", "Give --pr the pull request's number or URL.");
}

/** Sends no request. */
export async function locatePullRequest(
  name: PullRequestName,
  host: Host,
): Promise<{ forge: Forge; id: PullRequestId }> {
  const number = await numberOf(name, host);
  if (number === null) {
    const { server, id } = parsePage(String(name).trim(), host.env);
    return { forge: await connect(server, host), id };
  }
  const { forge, repository } = await locateRepository(host);
  return { forge, id: { repository, number } };
}
