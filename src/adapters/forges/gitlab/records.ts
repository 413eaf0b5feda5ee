import * as z from "zod";
import type { Account, Comment, CommitStatus, PullRequest, PullRequestId } from "../../../core/forge.ts";
import { checkedName, GHOST, sha, text, time } from "../fields.ts";

/** A note's author has no `bot` field, but the accounts behind access tokens have names of a fixed form. */
const BOT_NAME = /^((project|group)_\d+_bot|service_account_)/;

export const projectPath = (repository: string): string => `/projects/${encodeURIComponent(checkedName(repository))}`;
export const requestPath = (id: PullRequestId): string => `${projectPath(id.repository)}/merge_requests/${id.number}`;
export const pageUrl = (serverUrl: string, id: PullRequestId): string =>
  `${serverUrl}/${id.repository}/-/merge_requests/${id.number}`;

export const account = z
  .object({ username: z.string(), bot: z.boolean().optional() })
  .nullish()
  .transform(
    (user): Account => (user ? { login: user.username, bot: user.bot ?? BOT_NAME.test(user.username) } : GHOST),
  );

const line = z.int().nullish();

export const note = z.object({
  id: z.int(),
  type: z.string().nullish(),
  body: text,
  author: account,
  created_at: time,
  system: z.boolean(),
  resolvable: z.boolean().default(false),
  resolved: z.boolean().nullish(),
  resolved_by: account,
  position: z.object({ head_sha: text, old_path: text, new_path: text, old_line: line, new_line: line }).nullish(),
});

export function commentOf(page: string, raw: z.infer<typeof note>): Comment {
  return {
    id: String(raw.id),
    author: raw.author,
    body: raw.body,
    url: `${page}#note_${raw.id}`,
    createdAt: raw.created_at,
  };
}

export const mergeRequest = z.object({
  id: z.int(),
  iid: z.int(),
  title: z.string(),
  description: text,
  author: account,
  draft: z.boolean().optional(),
  work_in_progress: z.boolean().optional(),
  state: z.enum(["opened", "locked", "closed", "merged"]),
  labels: z.array(z.string()),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.int().nullable(),
  target_project_id: z.int(),
  references: z.object({ full: z.string() }),
  sha: sha.catch(""),
  diff_refs: z.object({ base_sha: sha, start_sha: sha, head_sha: sha }).nullable().catch(null),
  updated_at: time,
});
export type MergeRequest = z.infer<typeof mergeRequest>;

export function pullRequestOf(serverUrl: string, raw: MergeRequest): PullRequest {
  const id = { repository: raw.references.full.replace(/!\d+$/, ""), number: raw.iid };
  return {
    ref: { forge: "gitlab", url: pageUrl(serverUrl, id), ...id },
    title: raw.title,
    description: raw.description,
    author: raw.author,
    draft: raw.draft ?? raw.work_in_progress ?? false,
    state: raw.state === "closed" || raw.state === "merged" ? raw.state : "open",
    labels: raw.labels,
    base: { name: raw.target_branch, sha: raw.diff_refs?.start_sha ?? "" },
    head: { name: raw.source_branch, sha: raw.sha },
    gitRef: `refs/merge-requests/${raw.iid}/head`,
    fork: raw.source_project_id !== raw.target_project_id,
    updatedAt: raw.updated_at,
  };
}

const STATES: Readonly<Record<string, CommitStatus["state"]>> = {
  success: "success",
  skipped: "success",
  failed: "failure",
  canceled: "error",
};

export const status = z
  .object({
    id: z.int(),
    name: z.string(),
    status: z.string(),
    allow_failure: z.boolean().default(false),
    description: text,
    target_url: text,
  })
  .transform((raw) => ({
    id: raw.id,
    name: raw.name,
    // The pipeline waits for no optional job, and passes without it.
    state: raw.allow_failure && /^(manual|failed)$/.test(raw.status) ? "success" : (STATES[raw.status] ?? "pending"),
    description: raw.description,
    url: raw.target_url || null,
  }));
