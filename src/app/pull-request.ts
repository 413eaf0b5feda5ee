import { join, resolve } from "node:path";
import { parseRemote } from "../adapters/forges/location.ts";
import { rangeSubject } from "../adapters/git/commits.ts";
import { remoteUrls } from "../adapters/git/remote.ts";
import { fetchCommit, fetchPullRequest } from "../adapters/git/remote-fetch.ts";
import { mirrorPath, openMirror, tendMirror } from "../adapters/git/remote-mirror.ts";
import { findRepository, type Repository } from "../adapters/git/repository.ts";
import { resolveCommit } from "../adapters/git/revisions.ts";
import type { Forge, PullRequest } from "../core/forge.ts";
import type { Host } from "../core/host.ts";
import type { Subject } from "../core/snapshot.ts";
import { cacheDirectory } from "./directories.ts";
import { intentOf } from "./forge-intent.ts";
import { locatePullRequest, type PullRequestName } from "./forge-location.ts";

export interface PullRequestOptions {
  /** Without a clone at hand, the code goes to `mirrors` in this folder. */
  readonly cacheDir?: string;
  /** Keep the code in this folder, a bare repository for each, and ignore any clone at hand. */
  readonly mirrorDir?: string;
}

export interface OpenedPullRequest {
  readonly forge: Forge;
  readonly pullRequest: PullRequest;
  /** The clone at hand or a bare mirror. It has the commits, but no ref is theirs. */
  readonly repository: Repository;
  readonly subject: Subject;
  /** The commit that the rules are read from. */
  readonly baseTip: string;
  /** Brings another commit, such as the head that a thread was started at. False if it is gone. */
  fetchCommit(commit: string): Promise<boolean>;
}

export async function openPullRequest(
  name: PullRequestName,
  options: PullRequestOptions,
  host: Host,
): Promise<OpenedPullRequest> {
  const { forge, id } = await locatePullRequest(name, host);
  return loadPullRequest(forge, await forge.pullRequest(id), options, host);
}

/** For a caller that has the forge and the pull request already. */
export async function loadPullRequest(
  forge: Forge,
  pullRequest: PullRequest,
  options: PullRequestOptions,
  host: Host,
): Promise<OpenedPullRequest> {
  const { ref, head } = pullRequest;
  host.progress(`Fetching ${ref.url}`);
  const clone = options.mirrorDir === undefined ? await cloneAtHand(forge, pullRequest, host) : null;
  const folder = resolve(host.cwd, options.mirrorDir ?? join(options.cacheDir ?? cacheDirectory(host.env), "mirrors"));
  const repository = clone ?? (await openMirror(mirrorPath(folder, `${forge.url}/${ref.repository}`), head.sha, host));
  const remote = { repository, host, access: () => forge.gitAccess(ref.repository) };
  const [baseTip, intent] = await Promise.all([fetchPullRequest(remote, pullRequest), intentOf(forge, pullRequest)]);
  if (!clone)
    await tendMirror(repository, { [`refs/bases/${ref.number}`]: baseTip, [`refs/pulls/${ref.number}`]: head.sha });
  const subject = await rangeSubject(repository, baseTip, head.sha);
  return {
    forge,
    pullRequest,
    repository,
    baseTip,
    subject: { ...subject, change: { ...subject.change, pullRequest: ref, intent } },
    fetchCommit: (commit) => fetchCommit(remote, commit),
  };
}

/** The clone that the command runs in, if it is of this repository or of a fork of it. */
async function cloneAtHand(forge: Forge, { ref, base, head }: PullRequest, host: Host): Promise<Repository | null> {
  const repository = await findRepository(host.cwd, host);
  if (!repository) return null;
  const projects = (await remoteUrls(repository.git)).flatMap((remote) => parseRemote(remote, host.env) ?? []);
  const named = projects.some(
    (each) => each.server.url === forge.url && each.repository.toLowerCase() === ref.repository.toLowerCase(),
  );
  return named || (await resolveCommit(repository, head.sha)) || (await resolveCommit(repository, base.sha))
    ? repository
    : null;
}
