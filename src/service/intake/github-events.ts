import * as z from "zod";
import { commitId, isOurs, mayCommand, type PullEvent, pullNumber, repositoryName } from "./event.ts";

// Gitea's payloads are modelled on GitHub's, so one reader serves both.

const text = z.string().catch("");
const inRepository = z.object({ action: z.string(), repository: z.object({ full_name: repositoryName }) });
const onIssue = inRepository.extend({
  issue: z.object({ number: pullNumber, pull_request: z.unknown().optional() }),
  comment: z.object({ body: text }),
});
const onPullRequest = inRepository.extend({
  pull_request: z.object({ number: pullNumber, title: text, head: z.object({ sha: commitId }) }),
  changes: z
    .object({ base: z.unknown(), ref: z.unknown(), title: z.object({ from: text }) })
    .partial()
    .nullish(),
  comment: z.object({ body: text }).nullish(),
  review: z.object({ content: text }).nullish(),
});
type PullPayload = z.infer<typeof onPullRequest>;

const GITEA_REVIEWS = ["pull_request_comment", "pull_request_approved", "pull_request_rejected"];
const PULL_EVENTS = ["pull_request", "pull_request_review_comment", "pull_request_review_thread", ...GITEA_REVIEWS];
const CAUSES = new Map<string, PullEvent["cause"]>([
  ...["opened", "reopened", "synchronize", "synchronized"].map((action) => [action, "push"] as const),
  ...["labeled", "unlabeled", "label_updated", "label_cleared"].map((action) => [action, "labels"] as const),
  ...["closed", "ready_for_review"].map((action) => [action, "other"] as const),
]);
/** How Gitea marks a draft. */
const DRAFT_TITLE = /^\s*(?:WIP:|\[WIP\])/i;

function causeOf(
  event: string,
  { action, changes, comment, review, pull_request }: PullPayload,
): PullEvent["cause"] | null {
  if (event === "pull_request_review_thread") return "other";
  if (event === "pull_request_review_comment")
    return action === "created" && mayCommand(comment?.body ?? "") ? "other" : null;
  // Gitea leaves a review's inline comments out of the payload, and any of them may be a command.
  if (GITEA_REVIEWS.includes(event)) return isOurs(review?.content ?? "") ? null : "other";
  if (action !== "edited") return CAUSES.get(action) ?? null;
  const readied = DRAFT_TITLE.test(changes?.title?.from ?? "") && !DRAFT_TITLE.test(pull_request.title);
  return changes?.base || changes?.ref || readied ? "other" : null;
}

export function githubEvent(event: string, payload: unknown): PullEvent | null {
  if (event === "issue_comment") {
    const { action, repository, issue, comment } = onIssue.parse(payload);
    if (action !== "created" || !issue.pull_request || !mayCommand(comment.body)) return null;
    return { repository: repository.full_name, number: issue.number, cause: "other", head: null };
  }
  if (!PULL_EVENTS.includes(event)) return null;
  const parsed = onPullRequest.parse(payload);
  const { number, head } = parsed.pull_request;
  const cause = causeOf(event, parsed);
  return cause && { repository: parsed.repository.full_name, number, cause, head: cause === "push" ? head.sha : null };
}
