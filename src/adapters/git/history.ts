import { randomUUID } from "node:crypto";
import { overlapped } from "../../core/overlapped.ts";
import type { Subject } from "../../core/snapshot.ts";
import { changedFiles } from "./changed-files.ts";
import { sidesOf, subjectOf, trustCommit } from "./commits.ts";
import { ChangeTooLarge, MAX_CHANGE_BYTES } from "./limits.ts";
import { type Commit, EARLIER_MESSAGES, listCommits } from "./messages.ts";
import { DIFF_FLAGS, DIFF_OPTIONS, parseRawDiff } from "./raw-diff.ts";
import type { Repository } from "./repository.ts";
import { firstParent, ShallowClone } from "./revisions.ts";

/** Loading a commit takes a round trip to git for each level of folders, so the next ones are asked for meanwhile. */
const COMMITS_AT_ONCE = 8;

interface HistoryOptions {
  /** A commit's id. */
  readonly head: string;
  readonly count: number;
  /** Files that fail this test are left out before anything of them is loaded. */
  readonly includes?: (path: string) => boolean;
}

/** `skipped` says why a commit has no subject: it is past the size limits, or its parent was not fetched. */
export type PastCommit = { readonly commit: Commit } & (
  | { readonly subject: Subject; readonly skipped: null }
  | { readonly subject: null; readonly skipped: string }
);

/**
 * The last commits, newest first, each as `--commit` would give it. Merges are left out, since they repeat other
 * commits' changes. One `git diff-tree` streams every diff, and only a few commits' files are in memory at a time.
 */
export async function* history(repository: Repository, options: HistoryOptions): AsyncGenerator<PastCommit> {
  const { head, count, includes = (): boolean => true } = options;
  const listed = await listCommits(repository, count + EARLIER_MESSAGES, ["--no-merges", head]);
  const commits = listed.slice(0, count);
  let index = 0;
  yield* overlapped(diffsOf(repository, commits), COMMITS_AT_ONCE, (output): Promise<PastCommit> => {
    const commit = commits[index++] as Commit;
    const earlier = listed.slice(index, index + EARLIER_MESSAGES).reverse();
    const messages = { commits: [commit.message], earlierCommits: earlier.map((each) => each.message) };
    const load = async (): Promise<Subject> => {
      const base = commit.parents[0] ?? (await firstParent(repository, commit.id));
      if (!output) throw new ChangeTooLarge();
      const entries = parseRawDiff(output).filter((entry) => includes(entry.path) || includes(entry.oldPath));
      const files = await changedFiles(repository, ["diff-tree", base ?? repository.emptyTree, commit.id], entries);
      const surroundings = { ...sidesOf(repository, base, commit.id), ...trustCommit(repository, base) };
      return subjectOf({ base, head: commit.id, files, ...messages }, surroundings);
    };
    return load().then(
      (subject) => ({ commit, subject, skipped: null }),
      (error: unknown) => {
        if (!(error instanceof ChangeTooLarge || error instanceof ShallowClone)) throw error;
        return { commit, subject: null, skipped: error.message };
      },
    );
  });
}

/** Each commit's diff, or null for one past the size limit. */
async function* diffsOf({ git }: Repository, commits: readonly Commit[]): AsyncGenerator<Buffer | null> {
  // `diff-tree` echoes a line that is not a commit, which marks where each diff ends.
  const mark = `end ${randomUUID()}\n`;
  const args = ["diff-tree", "--stdin", "--root", "--no-commit-id", ...DIFF_FLAGS];
  const { child, finished, kill } = git.start(args, DIFF_OPTIONS);
  child.stdin.end(commits.map(({ id }) => `${id}\n${mark}`).join(""));
  let parts: Buffer[] = [];
  let size = 0;
  let rest = Buffer.of();
  const keep = (length: number): void => {
    size += length;
    if (size <= MAX_CHANGE_BYTES) parts.push(rest.subarray(0, length));
    rest = rest.subarray(length);
  };
  try {
    for await (const chunk of child.stdout) {
      rest = Buffer.concat([rest, chunk]);
      for (let end = rest.indexOf(mark); end >= 0; end = rest.indexOf(mark)) {
        keep(end);
        yield size > MAX_CHANGE_BYTES ? null : Buffer.concat(parts);
        [parts, size, rest] = [[], 0, rest.subarray(mark.length)];
      }
      // The end of a chunk may be the start of a mark.
      keep(Math.max(rest.length - mark.length, 0));
    }
    await finished;
  } finally {
    kill();
  }
}
