import { targetBranchOf, targetTip } from "../adapters/git/bases.ts";
import { rangeSubject, subjectBetween, trustCommit } from "../adapters/git/commits.ts";
import { folderOf, folderSubject, locatePaths, pathsSubject } from "../adapters/git/paths.ts";
import { findRepository, openRepository, type Repository } from "../adapters/git/repository.ts";
import { firstParent, requireCommit, resolveCommit } from "../adapters/git/revisions.ts";
import { branchSubject, type Checkout, stagedSubject } from "../adapters/git/uncommitted.ts";
import { withUntracked, workTreeOf } from "../adapters/git/work-tree.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Subject } from "../core/snapshot.ts";
import { isSourceCode } from "../review/selection.ts";

export type LocalTarget =
  | { readonly kind: "branch"; readonly includeIgnored?: boolean }
  | { readonly kind: "paths"; readonly paths: readonly string[]; readonly includeIgnored?: boolean }
  | { readonly kind: "staged" }
  | { readonly kind: "commit"; readonly rev: string }
  | { readonly kind: "range"; readonly base: string; readonly head?: string }
  | { readonly kind: "diff"; readonly bytes: Uint8Array };

/** Reads a change and the code around it, and decides whose rules apply. It writes nothing. */
export async function openSubject(target: LocalTarget, host: Host): Promise<Subject> {
  if (target.kind === "diff") return openDiff(target.bytes, host);
  if (target.kind === "paths") return openPaths(target.paths, target.includeIgnored ?? false, host);
  const repository = await openRepository(host.cwd, host);
  // In a pull request's CI even a commit's parent, or a base named by hand, may be the author's own work.
  const tip = await targetTip(repository, host.env);
  const trust = tip ? trustCommit(repository, tip) : undefined;
  switch (target.kind) {
    case "branch":
      return branchSubject(checkoutOf(repository, tip), tip, target.includeIgnored ?? false);
    case "staged":
      return stagedSubject(checkoutOf(repository, tip));
    case "commit": {
      const head = await requireCommit(repository, target.rev);
      return subjectBetween(repository, await firstParent(repository, head), head, trust);
    }
    case "range": {
      const [base, head] = await Promise.all([
        baseCommit(repository, target.base),
        requireCommit(repository, target.head ?? "HEAD"),
      ]);
      return rangeSubject(repository, base, head, trust);
    }
  }
}

/** A CI checkout usually has `origin/main` and no `main`. */
async function baseCommit(repository: Repository, base: string): Promise<string> {
  return (
    (await resolveCommit(repository, base)) ??
    (await resolveCommit(repository, `refs/remotes/origin/${base}`)) ??
    requireCommit(repository, base)
  );
}

function checkoutOf(repository: Repository, trustedTip: string | null): Checkout {
  const tree = workTreeOf(repository);
  return {
    tree,
    visible: withUntracked(tree, isSourceCode),
    trust: trustedTip ? trustCommit(repository, trustedTip) : { policySource: tree.files, guarded: false },
  };
}

async function openPaths(named: readonly string[], includeIgnored: boolean, host: Host): Promise<Subject> {
  if (named.length === 0) throw new PlumblineError("No path was given.", "Name at least one file or folder.");
  const paths = locatePaths(host.cwd, named);
  const repository = (await findRepository(host.cwd, host)) ?? (await findRepository(folderOf(paths), host));
  const tip = await targetTip(repository, host.env);
  if (!repository) return folderSubject(host.cwd, paths, includeIgnored);
  return pathsSubject(checkoutOf(repository, tip), paths, includeIgnored);
}

async function openDiff(bytes: Uint8Array, host: Host): Promise<Subject> {
  const [{ patchSubject }, repository] = await Promise.all([
    import("../adapters/git/patch/subject.ts"),
    findRepository(host.cwd, host),
  ]);
  // With no checkout no rules are read, so there are none that a pull request could weaken.
  if (!repository?.root)
    return { ...(await patchSubject(bytes, null, host.cwd)), guarded: targetBranchOf(host.env) !== null };
  return patchSubject(bytes, checkoutOf(repository, await targetTip(repository, host.env)), host.cwd);
}
