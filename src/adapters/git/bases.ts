import { PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import type { Repository } from "./repository.ts";
import { FETCH_HISTORY, firstCommit } from "./revisions.ts";

const DEFAULT_BRANCHES = [
  "refs/remotes/origin/HEAD",
  "refs/heads/main",
  "refs/remotes/origin/main",
  "refs/heads/master",
  "refs/remotes/origin/master",
];

/** The branch that a pull request's CI job names as its target. Gitea and Forgejo set GitHub's variable too. */
export function targetBranchOf(env: Environment): string | null {
  return env.GITHUB_BASE_REF || env.GITEA_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || null;
}

/** The tip of that branch, or null outside a pull request's CI. */
export async function targetTip(repository: Repository | null, env: Environment): Promise<string | null> {
  const branch = targetBranchOf(env)?.replace(/^refs\/heads\//, "");
  if (!branch) return null;
  const refs = [env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || [], `refs/remotes/origin/${branch}`, `refs/heads/${branch}`];
  const tip = repository && (await firstCommit(repository, refs.flat()));
  if (tip) return tip;
  throw new PlumblineError(
    `This job runs for a pull request into "${branch}", whose rules apply, but that branch is not in the checkout.`,
    `${FETCH_HISTORY} If the branch is still missing, run \`git fetch origin ${branch}:refs/remotes/origin/${branch}\`.`,
  );
}

export async function defaultTip(repository: Repository): Promise<string> {
  const tip = await firstCommit(repository, DEFAULT_BRANCHES);
  if (tip) return tip;
  throw new PlumblineError(
    "There is no default branch to compare with: origin/HEAD, main and master are all missing.",
    "Name the base with --base, or run `git remote set-head origin --auto`. In CI, fetch every branch: `fetch-depth: 0` for actions/checkout, `GIT_DEPTH: 0` in GitLab CI.",
  );
}
