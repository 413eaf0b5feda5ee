import * as z from "zod";
import type { Account, PullRequest } from "../../../core/forge.ts";
import { GHOST, sha, text, time } from "../fields.ts";

const ACTIONS_USER = -2;

export const account = z
  .object({ id: z.int(), login: z.string() })
  .nullish()
  .transform((user): Account => (user ? { login: user.login, bot: user.id === ACTIONS_USER } : GHOST));

export const pull = z.object({
  id: z.int(),
  number: z.int(),
  title: z.string(),
  body: text,
  user: account,
  draft: z.boolean().optional(),
  state: z.enum(["open", "closed"]),
  merged: z.boolean(),
  labels: z.array(z.object({ name: z.string() })).nullish(),
  merge_base: sha.catch(""),
  base: z.object({ ref: z.string(), sha: sha.catch(""), repo: z.object({ id: z.int(), full_name: z.string() }) }),
  head: z.object({ ref: z.string(), sha: sha.catch(""), repo_id: z.int() }),
  updated_at: time,
});

export function pullRequestOf(serverUrl: string, raw: z.infer<typeof pull>): PullRequest {
  const { number, base, head } = raw;
  const repository = base.repo.full_name;
  return {
    ref: { forge: "gitea", url: `${serverUrl}/${repository}/pulls/${number}`, repository, number },
    title: raw.title,
    description: raw.body,
    author: raw.user,
    // Older servers have no flag, only the title's prefix.
    draft: raw.draft ?? /^(WIP:|\[WIP\])/i.test(raw.title),
    state: raw.merged ? "merged" : raw.state,
    labels: (raw.labels ?? []).map((label) => label.name),
    // Once merged, `base.sha` is the tip that holds the change.
    base: { name: base.ref, sha: (raw.merged && raw.merge_base) || base.sha || raw.merge_base },
    head: { name: head.ref, sha: head.sha },
    gitRef: `refs/pull/${number}/head`,
    // A pull request pushed to refs/for/, or whose branch is gone, has no branch to push to either.
    fork: head.repo_id !== base.repo.id || head.ref.startsWith("refs/pull/"),
    updatedAt: raw.updated_at,
  };
}

export const status = z
  .object({
    id: z.int(),
    context: z.string(),
    status: z.string(),
    description: text,
    target_url: text,
  })
  .transform((raw) => ({
    id: raw.id,
    name: raw.context,
    state: z
      .enum(["pending", "success", "failure", "error"])
      .catch(raw.status === "skipped" ? "success" : "failure")
      .parse(raw.status),
    description: raw.description,
    url: raw.target_url || null,
  }));
