import { identity } from "../adapters/git/drafts.ts";
import { pushChild, remoteBranch } from "../adapters/git/push.ts";
import type { Repository } from "../adapters/git/repository.ts";
import type { Host } from "../core/host.ts";
import { pause } from "../core/pause.ts";
import { type CommitFacts, commitMessage } from "../fix/commit-message.ts";
import type { FixReport } from "../fix/report.ts";
import { checksSentence, fixWording } from "../fix/wording.ts";
import type { Matter } from "./fix-agenda.ts";
import type { OpenedPullRequest } from "./pull-request.ts";

/** How far back owed replies and earlier rounds are looked for. */
const MOST_COMMITS = 100;
const CATCH_UP_MS = 60_000;

/** The pull request's own commits, newest first. */
export async function commitsOf({ repository, pullRequest, baseTip }: OpenedPullRequest): Promise<CommitFacts[]> {
  const args = ["rev-list", "--first-parent", `--max-count=${MOST_COMMITS}`, pullRequest.head.sha, `^${baseTip}`];
  const ids = (await repository.git.run(args)).stdout.split("\n").filter(Boolean);
  return Promise.all(
    ids.map(async (id) => {
      const text = (await repository.readObject(id))?.bytes?.toString() ?? "";
      const [, tree = "", parent = ""] = /^tree (\w+)\nparent (\w+)/.exec(text) ?? [];
      return { id, tree, parent, message: text.slice(text.indexOf("\n\n") + 2) };
    }),
  );
}

/** Why nothing may be pushed to this pull request, or null. */
export async function pushObstacle(
  { forge, pullRequest, repository }: OpenedPullRequest,
  host: Host,
): Promise<string | null> {
  const { state, fork, head, base, ref } = pullRequest;
  if (state !== "open") return `${ref.url} is ${state}`;
  if (fork) return `${ref.url} comes from a fork`;
  if (await forge.isProtected(ref.repository, head.name)) return `The branch ${head.name} is protected`;
  const { isDefault } = await remoteBranch(repository, await forge.gitAccess(ref.repository), host.env, head.name);
  return isDefault || head.name === base.name ? `The branch ${head.name} is the default or base branch` : null;
}

/** Commits the files of `draft` on the head, and pushes. Null if the head has moved. */
export async function pushFix(
  opened: OpenedPullRequest,
  {
    repository,
    draft,
    report,
    matters,
  }: { repository: Repository; draft: string; report: FixReport; matters: readonly Matter[] },
  mask: (text: string) => Promise<string>,
  host: Host,
): Promise<string | null> {
  const { forge, pullRequest } = opened;
  const { name: branch, sha: parent } = pullRequest.head;
  const words = fixWording(report.review.language);
  const items = report.outcomes
    .filter(({ state }) => state === "fixed")
    .map(({ id, path, title, note }) => ({
      key: matters.find(({ target }) => target.id === id)?.key ?? null,
      place: path,
      summary: note || title,
    }));
  const tree = (await repository.readObject(`${draft}^{tree}`, 0))?.id as string;
  const facts = {
    tree,
    parent,
    subject: words.subject(items.length),
    rounds: report.roundsUsed,
    checks: checksSentence(report.checks, words),
  };
  const input = await mask(commitMessage(items, facts));
  const commit = (
    await repository.git.run(["commit-tree", "--no-gpg-sign", "-p", parent, tree], {
      input,
      env: identity(host.env),
      config: { "i18n.commitEncoding": "UTF-8" },
    })
  ).stdout.trim();
  host.progress(`Pushing to ${branch}`);
  const access = await forge.gitAccess(pullRequest.ref.repository);
  return (await pushChild(repository, access, host.env, { branch, parent, commit })) ? commit : null;
}

/** A forge takes note of a push in the background. Gives the pull request once it has left its earlier head. */
export async function afterPush(
  { forge, pullRequest }: OpenedPullRequest,
  { signal }: Host,
): Promise<OpenedPullRequest["pullRequest"]> {
  const deadline = Date.now() + CATCH_UP_MS;
  for (let wait = 100; ; wait = Math.min(wait * 2, 3000)) {
    const now = await forge.pullRequest(pullRequest.ref);
    if (now.head.sha !== pullRequest.head.sha || Date.now() > deadline) return now;
    await pause(wait, signal);
  }
}
