import { targetBranchOf } from "../adapters/git/bases.ts";
import { openDrafts } from "../adapters/git/drafts.ts";
import { openRepository } from "../adapters/git/repository.ts";
import { firstCommit } from "../adapters/git/revisions.ts";
import { writeBack } from "../adapters/git/write-back.ts";
import { withScratch } from "../adapters/scratch.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Subject } from "../core/snapshot.ts";
import { type FixReport, undelivered } from "../fix/report.ts";
import { isSerious, targetOf } from "../fix/target.ts";
import { reportedIn } from "../report/findings.ts";
import { openFixer, openModels } from "./fix-agents.ts";
import { openBench } from "./fix-bench.ts";
import type { FixOptions } from "./fix-options.ts";
import { loadPolicy } from "./policy.ts";
import { openSubject } from "./subject.ts";

/** Always the working tree: what differs from the default branch or from `base`, or the whole of some files. */
export type FixTarget =
  | { readonly kind: "branch" }
  | { readonly kind: "range"; readonly base: string }
  | { readonly kind: "paths"; readonly paths: readonly string[] };

/** Reviews and fixes in a copy, and only then edits the working tree. It never touches the index, a ref or the stash. */
export async function fixLocally(target: FixTarget, options: FixOptions, host: Host): Promise<FixReport> {
  const models = await openModels(options, host);
  const fixer = openFixer(options, models, targetBranchOf(host.env) !== null, host);
  const repository = await openRepository(host.cwd, host);
  const { root } = repository;
  if (root === null)
    throw new PlumblineError(`${repository.gitDir} has no working tree.`, "Run fix in a checkout, or give --pr.");
  const subject: Subject = await openSubject(target, host);
  const policy = await loadPolicy(subject, options, host);

  return withScratch(host.env, async (scratch) => {
    const drafts = await openDrafts(repository, await firstCommit(repository, ["HEAD"]), scratch, host);
    const { tree, untracked } = await drafts.ofWorkTree();
    const named = new Map(subject.change.files.map(({ path }) => [path, null]));
    const base = target.kind === "paths" ? await drafts.withFiles(tree, named) : subject.change.base;
    const bench = await openBench(
      { subject, policy, drafts, scratch, tree, base, untracked, models, fixer },
      options,
      host,
    );
    const findings = reportedIn(bench.start.review).filter(isSerious);
    const { report, stage } = await bench.attempt(
      findings.map((finding) => targetOf(finding)),
      0,
    );
    if (stage === bench.start) return report;
    if (options.dryRun) return { ...report, delivery: "printed" };

    const [files, now] = [await bench.between(tree, stage.tree), await drafts.ofWorkTree().catch(() => null)];
    host.signal.throwIfAborted();
    const conflicts = writeBack(root, files);
    if (conflicts.length > 0) {
      const reason = `${conflicts.join(", ")} changed while the fix was being made, so nothing was written. Apply the patch by hand, or run fix again.`;
      return undelivered(report, "conflict", reason);
    }
    const late =
      now?.tree === tree ? [] : ["Your edits during the run are kept. The checks and the review did not see them."];
    return { ...report, delivery: "applied", review: stage.review, notices: [...report.notices, ...late] };
  });
}
