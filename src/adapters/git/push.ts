import type { GitAccess } from "../../core/forge.ts";
import type { Environment } from "../../core/host.ts";
import { gitFailure } from "./command.ts";
import { runRemote } from "./remote.ts";
import type { Repository } from "./repository.ts";

/** What the user's own settings might otherwise send along. */
const NOTHING_ELSE = ["--no-follow-tags", "--recurse-submodules=no", "--no-signed", "--no-verify"];

/** A branch's tip on the remote, null if it is gone, and whether it is the repository's default branch. */
export async function remoteBranch(
  { git }: Repository,
  access: GitAccess,
  env: Environment,
  branch: string,
): Promise<{ tip: string | null; isDefault: boolean }> {
  const ref = `refs/heads/${branch}`;
  const lines = (await runRemote(git, access, env, ["ls-remote", "--symref", access.url, "HEAD", ref])).stdout.split(
    "\n",
  );
  const tip = lines
    .map((line) => line.split("\t"))
    .find(([id = "", name]) => name === ref && !id.startsWith("ref:"))?.[0];
  return { tip: tip ?? null, isDefault: lines.includes(`ref: ${ref}\tHEAD`) };
}

/** Moves a branch from `parent` to its child `commit`. False if the branch is no longer at `parent`. */
export async function pushChild(
  repository: Repository,
  access: GitAccess,
  env: Environment,
  { branch, parent, commit }: { readonly branch: string; readonly parent: string; readonly commit: string },
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  // The lease forces nothing, since the commit is a child of what it expects. It is stricter than a plain push, which
  // would bring back a deleted branch, or the commits that someone has just taken off it.
  const args = [
    "push",
    "--porcelain",
    ...NOTHING_ELSE,
    `--force-with-lease=${ref}:${parent}`,
    access.url,
    `${commit}:${ref}`,
  ];
  const { code, stdout, stderr } = await runRemote(repository.git, access, env, args, {
    allow: [1, 128],
    config: { "push.pushOption": "" },
  });
  if (code === 0) return true;
  // The connection may have dropped after the forge took the push.
  const { tip } = await remoteBranch(repository, access, env, branch);
  if (tip !== parent) return tip === commit;
  throw gitFailure(args, stderr + stdout);
}
