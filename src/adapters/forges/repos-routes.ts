import * as z from "zod";
import type { Account, Comment, Forge, PullRequestId } from "../../core/forge.ts";
import type { Api } from "./api.ts";
import { checkedName, text, time } from "./fields.ts";

// GitHub's routes, which Gitea shares.
export const repositoryPath = (repository: string): string => `/repos/${checkedName(repository)}`;
export const pullPath = (id: PullRequestId): string => `${repositoryPath(id.repository)}/pulls/${id.number}`;
const commentsPath = (id: PullRequestId): string => `${repositoryPath(id.repository)}/issues/${id.number}/comments`;

/** A comment without its author, whom each forge describes in its own way. */
export const commentFields = z.object({ id: z.int(), body: text, html_url: text, created_at: time });

export function commentOf({
  id,
  user,
  body,
  html_url,
  created_at,
}: z.infer<typeof commentFields> & { readonly user: Account }): Comment {
  return { id: String(id), author: user, body, url: html_url, createdAt: created_at };
}

export function reposRoutes(
  api: (repository: string) => Api,
  account: z.ZodType<Account>,
): Pick<Forge, "isProtected" | "issue" | "comments" | "comment" | "editComment"> {
  const comment = commentFields.extend({ user: account });
  return {
    async isProtected(repository, branch) {
      const path = `${repositoryPath(repository)}/branches/${encodeURIComponent(branch)}`;
      return (await api(repository).get(path, z.object({ protected: z.boolean() }))).protected;
    },
    async issue(repository, number) {
      const path = `${repositoryPath(repository)}/issues/${number}`;
      return api(repository).get(path, z.object({ title: z.string(), body: text }));
    },
    comments: async (id) =>
      (await api(id.repository).list(commentsPath(id), comment)).sort((a, b) => a.id - b.id).map(commentOf),
    async comment(id, body) {
      const { send, parse } = api(id.repository);
      return commentOf(parse(comment, (await send("POST", commentsPath(id), { body })).data, false));
    },
    async editComment({ repository }, commentId, body) {
      const path = `${repositoryPath(repository)}/issues/comments/${Number(commentId)}`;
      await api(repository).send("PATCH", path, { body });
    },
  };
}
