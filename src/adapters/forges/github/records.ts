import * as z from "zod";
import type { Account, CommitStatus, PullRequest } from "../../../core/forge.ts";
import { GHOST, sha, text, time } from "../fields.ts";

/** GraphQL leaves the suffix off, which would let a person with the same name pass for the App. */
export function botAccount(name: string): Account {
  return { login: name.endsWith("[bot]") ? name : `${name}[bot]`, bot: true };
}

export const account = z
  .object({ login: z.string(), type: z.string() })
  .nullish()
  .transform((user): Account => {
    if (!user) return GHOST;
    return user.type === "Bot" ? botAccount(user.login) : { login: user.login, bot: false };
  });

export const repositoryRecord = z.object({
  id: z.int(),
  full_name: z.string(),
  private: z.boolean(),
  archived: z.boolean(),
});

const repo = z.object({ id: z.int(), full_name: z.string() });

export const pull = z.object({
  id: z.int(),
  number: z.int(),
  title: z.string(),
  body: text,
  user: account,
  draft: z.boolean().default(false),
  state: z.enum(["open", "closed"]),
  merged_at: z.string().nullish(),
  labels: z.array(z.object({ name: z.string() })),
  base: z.object({ ref: z.string(), sha, repo }),
  head: z.object({ ref: z.string(), sha, repo: repo.nullable() }),
  updated_at: time,
});

export function pullRequestOf(serverUrl: string, raw: z.infer<typeof pull>): PullRequest {
  const { number, base, head } = raw;
  const repository = base.repo.full_name;
  return {
    ref: { forge: "github", url: `${serverUrl}/${repository}/pull/${number}`, repository, number },
    title: raw.title,
    description: raw.body,
    author: raw.user,
    draft: raw.draft,
    state: raw.merged_at ? "merged" : raw.state,
    labels: raw.labels.map((label) => label.name),
    base: { name: base.ref, sha: base.sha },
    head: { name: head.ref, sha: head.sha },
    gitRef: `refs/pull/${number}/head`,
    fork: head.repo?.id !== base.repo.id,
    updatedAt: raw.updated_at,
  };
}

export const status = z
  .object({
    id: z.int(),
    context: z.string(),
    state: z.enum(["pending", "success", "failure", "error"]),
    description: text,
    target_url: text,
  })
  .transform((raw) => ({
    id: raw.id,
    name: raw.context,
    state: raw.state,
    description: raw.description,
    url: raw.target_url || null,
  }));

const CONCLUSIONS: Readonly<Record<string, CommitStatus["state"]>> = {
  success: "success",
  neutral: "success",
  skipped: "success",
  failure: "failure",
  timed_out: "failure",
  action_required: "pending",
};

export const checkRun = z
  .object({ id: z.int(), name: z.string(), status: z.string(), conclusion: z.string().nullable(), html_url: text })
  .transform((raw) => ({
    id: raw.id,
    name: raw.name,
    state: raw.conclusion === null ? "pending" : (CONCLUSIONS[raw.conclusion] ?? "error"),
    description: raw.conclusion ?? raw.status,
    url: raw.html_url || null,
  }));
