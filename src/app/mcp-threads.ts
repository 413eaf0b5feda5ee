import { resolveCommit } from "../adapters/git/revisions.ts";
import { digest } from "../core/digest.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Review } from "../core/review.ts";
import { replyOnce } from "../publish/notes.ts";
import { type OpenThread, readOpenThreads } from "./fix-threads.ts";
import { assertCanPost } from "./forge.ts";
import { loadPolicy } from "./policy.ts";
import { openBoard, type Posted, type PostOptions, postReview } from "./post.ts";
import { type OpenedPullRequest, openPullRequest } from "./pull-request.ts";
import type { Case } from "./review.ts";
import type { ReviewOptions } from "./review-options.ts";

/** A pull request's unresolved threads, as they stood when an agent read them. */
export interface ThreadList {
  readonly source: OpenedPullRequest;
  readonly opened: Case;
  readonly threads: readonly OpenThread[];
  /** Whether the working tree is at the pull request's head, so that edits there are edits to it. */
  readonly checkedOut: boolean;
}

export interface Reply {
  readonly thread: string;
  readonly text: string;
  readonly fixed: boolean;
}

/** `host` must outlive the call, since the list's files are read through it later. */
export async function openThreadList(
  name: string,
  options: ReviewOptions & PostOptions & { readonly bots?: string[] },
  host: Host,
): Promise<ThreadList> {
  const source = await openPullRequest(name, options, host);
  const { forge, pullRequest, repository, subject } = source;
  const board = await openBoard(forge, pullRequest.ref, { ...options, change: subject.change }, host);
  const [threads, policy, local] = await Promise.all([
    readOpenThreads(board, options),
    loadPolicy(subject, options, host),
    repository.root === null ? null : resolveCommit(repository, "HEAD"),
  ]);
  return { source, opened: { subject, policy }, threads, checkedOut: local === pullRequest.head.sha };
}

/** Replies unless the thread has that reply already. A fix is claimed only once there is a new commit to name. */
export async function replyIn(
  { source: { forge, pullRequest, subject }, threads }: ThreadList,
  reply: Reply,
  options: PostOptions,
  host: Host,
): Promise<{ posted: boolean; url: string }> {
  const { ref, head } = pullRequest;
  const thread = threads.find((each) => each.thread.id === reply.thread)?.thread;
  if (!thread) {
    throw new PlumblineError(`This list of ${ref.url} has no thread ${reply.thread}.`, "Give the `id` of one of them.");
  }
  await assertCanPost(forge, ref.repository);
  const fixedIn = reply.fixed ? (await forge.pullRequest(ref)).head.sha : null;
  if (fixedIn === head.sha) {
    throw new PlumblineError(
      `Nothing has been pushed to ${ref.url} since its threads were listed.`,
      "Have the fix committed and pushed, then reply again with the same handle.",
    );
  }
  const text = fixedIn ? `Fixed in ${fixedIn}.\n\n${reply.text}` : reply.text;
  const board = await openBoard(forge, ref, { ...options, change: subject.change }, host);
  return {
    posted: await replyOnce(board, thread, { key: `agent:${digest(text, 16)}`, text }),
    url: thread.comments[0].url,
  };
}

/** The pull request is read afresh, so a review of an earlier head is refused. */
export async function postOn(
  url: string,
  review: Review,
  options: ReviewOptions & PostOptions,
  host: Host,
): Promise<Posted> {
  const opened = await openPullRequest(url, options, host);
  await assertCanPost(opened.forge, opened.pullRequest.ref.repository);
  return postReview(review, opened, options, host);
}
