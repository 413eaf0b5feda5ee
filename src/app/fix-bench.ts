import { subjectBetween } from "../adapters/git/commits.ts";
import type { Drafts } from "../adapters/git/drafts.ts";
import { restrict } from "../adapters/git/snapshots.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import { relatedCode } from "../context/related-code.ts";
import type { Fixer } from "../core/fixer.ts";
import type { Host } from "../core/host.ts";
import type { Review } from "../core/review.ts";
import type { Subject } from "../core/snapshot.ts";
import type { Bench, Stage } from "../fix/bench.ts";
import { type FixReport, outcomeOf } from "../fix/report.ts";
import { runRounds } from "../fix/rounds.ts";
import { left, type Target, type Verdict } from "../fix/target.ts";
import { printSnippet } from "../review/listing.ts";
import { isSourceCode, keptByPath } from "../review/selection.ts";
import type { Models } from "./fix-agents.ts";
import { type Checker, openChecker } from "./fix-checks.ts";
import { type FixFiles, fixFiles } from "./fix-files.ts";
import { FIX_DEFAULTS, type FixOptions } from "./fix-options.ts";
import { type Case, reviewCase } from "./review.ts";

/** What a fix starts from, locally or on a pull request. */
export interface Groundwork extends Case {
  readonly drafts: Drafts;
  readonly scratch: string;
  /** The commit that holds the code as it stands. */
  readonly tree: string;
  /** The commit that every review compares with. */
  readonly base: string | null;
  readonly untracked: ReadonlySet<string>;
  readonly models: Models;
  readonly fixer: Fixer | null;
  /** The review of `tree`, if there is one already. */
  readonly review?: Review;
}

export interface Workbench extends Bench, FixFiles {
  readonly checker: Checker;
  /** Why no fixer is given this target, or null. */
  barrier(target: Target): Verdict | null;
  /** Runs the loop on those of the targets that a fixer may have. Its report says that nothing was delivered. */
  attempt(targets: readonly Target[], roundsUsed: number): Promise<{ report: FixReport; stage: Stage }>;
}

const MOST_SNIPPETS = 8;

export async function openBench(ground: Groundwork, options: FixOptions, host: Host): Promise<Workbench> {
  const { subject, policy, drafts, untracked, models } = ground;
  const masker = createMasker(subject.change, host.env);
  const hidden = new Set([...untracked].filter((path) => !isSourceCode(path)));
  const checker = await openChecker({ ...ground, masker }, options, host);
  const files = fixFiles(drafts, masker, ground.scratch, hidden, policy.excluded);

  /** The whole change, as it would be with the fix: the patch alone would hide what it does to the rest. */
  async function subjectAt(tree: string): Promise<Subject> {
    const { change, after, ...sides } = await subjectBetween(drafts.repository, ground.base, tree, {
      policySource: subject.policySource,
      guarded: subject.guarded,
    });
    const marked = change.files.map((file) => (untracked.has(file.path) ? { ...file, untracked: true } : file));
    const visible = after && restrict(after, async () => (path) => !hidden.has(path));
    return { ...subject, before: sides.before, after: visible, change: { ...subject.change, files: marked } };
  }

  async function review(tree: string, known?: Review): Promise<Stage> {
    const at = await subjectAt(tree);
    const made =
      known ??
      (await reviewCase({ subject: at, policy }, (await models.open?.()) ?? null, { ...options, dryRun: false }, host));
    return { tree, review: made, change: at.change };
  }

  const start = await review(ground.tree, ground.review);
  const { open } = models;
  const bench: Workbench = {
    ...files,
    policy,
    start,
    checker,
    language: start.review.language,
    fixer: ground.fixer,
    parallel: options.parallel ?? FIX_DEFAULTS.parallel,
    ask: open && (async (question) => (await open()).ask(question)),
    review: (tree) => review(tree),
    check: checker.check,
    mask: (text) => masker.text(text),
    progress: host.progress,
    diff: async (from, to) => (await subjectBetween(drafts.repository, from, to)).change.files,
    async related(paths) {
      const changed = await Promise.all(
        start.change.files.filter(({ path }) => paths.includes(path)).map((file) => masker.file(file)),
      );
      const skip = (path: string): boolean =>
        paths.includes(path) || policy.excluded(path) || keptByPath(path) !== null;
      const snippets = await relatedCode(changed, { after: subject.after && masker.snapshot(subject.after) }, { skip });
      return snippets.slice(0, MOST_SNIPPETS).map(printSnippet).join("\n\n");
    },
    barrier({ path, finding }) {
      if (finding?.secret) return left("secret");
      if (path !== null && (hidden.has(path) || isSecretFile(path) || (policy.excluded(path) && !finding?.suggestion)))
        return left("private-file");
      return finding?.source === "linter" && options.lintReports?.length ? left("unverifiable") : null;
    },
    async attempt(targets, used) {
      const most = options.rounds ?? FIX_DEFAULTS.rounds;
      const workable = targets.filter((target) => !bench.barrier(target));
      if (workable.length > 0 && used < most) await checker.assertReady();
      const { loop, stage, notices } = await runRounds(bench, workable, used, most);
      const patch = await files.patch(start.tree, stage.tree);
      const checks = stage === start ? [] : await checker.check(stage.tree);
      const report: FixReport = {
        version: 1,
        delivery: "nothing",
        reason: null,
        commit: null,
        stop: loop.stop ?? "clean",
        rounds: loop.rounds - used,
        roundsUsed: loop.rounds,
        outcomes: targets.map((target) =>
          outcomeOf(target, bench.barrier(target) ?? (loop.verdicts.get(target.id) as Verdict)),
        ),
        checks,
        patch: patch.text,
        ci: null,
        review: start.review,
        usage: models.usage(),
        notices: [
          ...notices,
          ...checker.notices,
          ...(patch.bare
            ? [
                "The patch has no context lines, which could not be shown as they are. `git apply --unidiff-zero` takes it.",
              ]
            : []),
        ],
      };
      return { report, stage };
    },
  };
  return bench;
}
