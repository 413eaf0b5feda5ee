import { PlumblineError } from "../../core/error.ts";
import { requireObject } from "./objects.ts";
import type { Repository } from "./repository.ts";

export const FETCH_HISTORY =
  "Fetch the whole history: `fetch-depth: 0` for actions/checkout, `GIT_DEPTH: 0` in GitLab CI, or `git fetch --unshallow`.";

/** Deeper history would put this right, so a caller that can fetch may try again. */
export class ShallowClone extends PlumblineError {
  constructor(missing: string) {
    super(`This clone is shallow, and lacks ${missing}.`, FETCH_HISTORY);
  }
}

/** The commit that a user's revision names, or null. The text is never taken for an option. */
export async function resolveCommit(repository: Repository, revision: string): Promise<string | null> {
  // A plain name needs no process of its own. Other syntax can be fatal to the shared one, or walk history that it has cached.
  if (/^\w[\w./-]*$/.test(revision)) return firstCommit(repository, [revision]);
  if (revision.includes("\0")) return null;
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const { code, stdout } = await repository.git.run(args, { allow: [1, 128] });
  return code === 0 && /^[0-9a-f]+\n$/.test(stdout) ? stdout.trim() : null;
}

export async function requireCommit(repository: Repository, revision: string): Promise<string> {
  const commit = await resolveCommit(repository, revision);
  if (commit) return commit;
  const advice = (await isShallow(repository))
    ? `This clone is shallow. ${FETCH_HISTORY}`
    : "Name one branch, tag or commit that `git log` can show, and fetch it first if it is only on the remote.";
  throw new PlumblineError(`"${revision}" is not a commit in this repository.`, advice);
}

/** The commit of the first of these refs or ids that exists. Starts no process of its own. */
export async function firstCommit({ readObject }: Repository, refs: readonly string[]): Promise<string | null> {
  const commits = await Promise.all(refs.map((ref) => readObject(`${ref}^{commit}`, 0)));
  return commits.find((commit) => commit !== null)?.id ?? null;
}

export async function isShallow({ git }: Repository): Promise<boolean> {
  return (await git.run(["rev-parse", "--is-shallow-repository"])).stdout.startsWith("true");
}

/** Where `heads` left `base`. Several heads stand for their merge. All are commit ids. */
export async function mergeBase(repository: Repository, base: string, ...heads: readonly string[]): Promise<string> {
  if (heads.includes(base)) return base;
  const { code, stdout } = await repository.git.run(["merge-base", base, ...heads], { allow: [1] });
  if (code === 0) return stdout.trim();
  if (await isShallow(repository)) throw new ShallowClone("the commit where the change left its base");
  throw new PlumblineError(
    `The change shares no history with its base, ${base.slice(0, 12)}.`,
    "Name the branch that it started from with --base.",
  );
}

/** Null for a first commit. Read from the commit itself, because a shallow clone passes its oldest off as a first. */
export async function firstParent(repository: Repository, commit: string): Promise<string | null> {
  const { bytes } = await requireObject(repository.readObject, commit);
  const parent = /^tree \w+\nparent (\w+)/.exec(bytes?.toString("latin1", 0, 200) ?? "")?.[1];
  if (!parent || (await firstCommit(repository, [parent]))) return parent ?? null;
  throw new ShallowClone(`the parent of ${commit.slice(0, 12)}`);
}
