import { messageOf, PlumblineError } from "../../core/error.ts";
import { ForgeError, type GitAccess, type PullRequest } from "../../core/forge.ts";
import type { Host } from "../../core/host.ts";
import { pause } from "../../core/pause.ts";
import { runRemote } from "./remote.ts";
import type { Repository } from "./repository.ts";
import { isShallow, resolveCommit } from "./revisions.ts";

/** `access` is asked each time, because an App's token may have been renewed. */
export interface Remote {
  readonly repository: Repository;
  readonly access: () => Promise<GitAccess>;
  readonly host: Host;
}

const FIRST_DEPTH = "--depth=50";
const DEEPER = ["--deepen=200", "--deepen=2000", "--unshallow"];
const RETRY_DELAYS_MS = [300, 1000, 3000];
/** An outage, or another run that is deepening the same clone. */
const PASSING =
  /error: (5\d\d|429)|RPC failed|early EOF|Empty reply|reset by peer|shallow\.lock|shallow file has changed/;
/** Only objects arrive: no ref, tag, submodule or FETCH_HEAD of the user's is written, and nothing is repacked. */
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
/** A pack appears all at once, so that another run never finds a commit without its files. */
const WHOLE_PACKS = { "fetch.unpackLimit": "1", "fetch.writeCommitGraph": "false" };

async function reach(remote: Remote, command: readonly string[], refs: readonly string[]): Promise<string> {
  const { repository, host } = remote;
  for (const delays = [...RETRY_DELAYS_MS]; ; ) {
    const access = await remote.access();
    try {
      const args = [...command, "--", access.url, ...refs];
      return (await runRemote(repository.git, access, host.env, args, { config: WHOLE_PACKS })).stdout;
    } catch (error) {
      host.signal.throwIfAborted();
      const message = messageOf(error);
      const delay = PASSING.test(message) ? delays.shift() : undefined;
      if (delay === undefined) throw explained(error, access.url);
      await pause(delay, host.signal);
    }
  }
}

function explained(error: unknown, url: string): unknown {
  const message = messageOf(error);
  if (/could not read Username|Authentication failed|error: 40[13]/.test(message)) {
    return new ForgeError(
      "unauthorized",
      `Git was not let into ${url}`,
      "Give the token permission to read the repository's code.",
    );
  }
  if (/error: 30\d/.test(message)) {
    return new ForgeError(
      "rejected",
      `${url} redirects elsewhere`,
      "Configure the address at which the forge answers directly.",
    );
  }
  if (!PASSING.test(message) && !message.includes("unable to access")) return error;
  return new ForgeError("unavailable", message, "Check that the forge can be reached, then try again.");
}

/** Brings one commit, such as an earlier head. False if the forge no longer has it, or will not give it by its id. */
export async function fetchCommit(remote: Remote, commit: string): Promise<boolean> {
  if (!/^[0-9a-f]{40,64}$/.test(commit)) return false;
  if (await resolveCommit(remote.repository, commit)) return true;
  try {
    await reach(remote, FETCH, [commit]);
    return true;
  } catch (error) {
    if (error instanceof PlumblineError && !(error instanceof ForgeError)) return false;
    throw error;
  }
}

/** Whether a line of history between the two still ends in mid-air, where a nearer merge base could be hiding. */
async function isCutShort(repository: Repository, base: string, head: string): Promise<boolean> {
  if (!(await isShallow(repository))) return false;
  const { stdout } = await repository.git.run([
    "rev-list",
    "--max-parents=0",
    "--max-count=1",
    `${base}...${head}`,
    "--",
  ]);
  return stdout !== "";
}

/** Brings the pull request's head and its base, with the history between them. Gives the base's tip. */
export async function fetchPullRequest(remote: Remote, pull: PullRequest): Promise<string> {
  const { repository } = remote;
  const baseRef = `refs/heads/${pull.base.name}`;
  const listed = await reach(remote, ["ls-remote"], [baseRef, pull.gitRef]);
  const tips = new Map([...listed.matchAll(/^(\w+)\t(.+)$/gm)].map(([, id = "", ref = ""]) => [ref, id]));
  // A merged change is part of its base's tip, so it is compared with the base as it stood.
  const base = (pull.state === "merged" ? pull.base.sha : null) || tips.get(baseRef) || pull.base.sha;
  const head = pull.head.sha;
  if (!base || !head) {
    throw new PlumblineError(
      `${pull.ref.url} has no ${head ? "base" : "commits"}`,
      "Check that both of its branches exist.",
    );
  }
  // The ref lags behind a push, and old ones are cleared away. Not every server gives a commit by its id.
  const wanted = [tips.get(baseRef) === base ? baseRef : base, tips.get(pull.gitRef) === head ? pull.gitRef : head];

  // `--depth` can cut history that a clone already has, so it is only for one that has none, as in CI.
  const { stdout } = await repository.git.run([
    "rev-list",
    "--count",
    "--max-count=2",
    "--ignore-missing",
    "HEAD",
    "--",
  ]);
  const tipOnly = stdout.trim() === "1" && (await isShallow(repository));
  await reach(remote, tipOnly ? [...FETCH, FIRST_DEPTH] : FETCH, wanted);
  for (const commit of [base, head]) {
    if (await fetchCommit(remote, commit)) continue;
    throw new ForgeError("head-moved", `${pull.ref.url} was force-pushed while it was being read`, "Review it again.");
  }
  for (const step of DEEPER) {
    if (await isCutShort(repository, base, head)) await reach(remote, [...FETCH, step], wanted);
    else break;
  }
  return base;
}
