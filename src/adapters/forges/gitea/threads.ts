import pLimit from "p-limit";
import * as z from "zod";
import {
  type Account,
  type Forge,
  ForgeError,
  type InlineReview,
  type PullRequestId,
  type Reaction,
  sameAccount,
  type Thread,
} from "../../../core/forge.ts";
import type { Api } from "../api.ts";
import { asBadAnchor, assertOurLeftovers } from "../failure.ts";
import { GHOST, text, votes } from "../fields.ts";
import { commentFields, commentOf, pullPath, repositoryPath } from "../repos-routes.ts";
import { account } from "./records.ts";

const review = z.object({
  id: z.int(),
  user: account,
  state: text,
  body: text,
  commit_id: text,
  comments_count: z.int(),
});
const inline = commentFields.extend({
  user: account,
  path: z.string(),
  position: z.int(),
  original_position: z.int(),
  diff_hunk: text,
  resolver: account,
});
const reactions = z.array(z.object({ user: account, content: z.string() })).nullable();

type Inline = z.infer<typeof inline> & { readonly commit: string };
type Threads = Pick<Forge, "threads" | "review" | "editThreadComment" | "reply" | "resolve">;

const CONCURRENT_READS = 4;
const commentPath = (id: PullRequestId, commentId: string | number): string =>
  `${repositoryPath(id.repository)}/issues/comments/${Number(commentId)}`;
const position = (side: Thread["side"], line: number | null): object => ({ [`${side}_position`]: line });

/**
 * Gitea has no thread ids. Comments on one line number belong together if they were made at one commit or on the same
 * code; after a push, that number may be another line's.
 */
function group(comments: readonly Inline[]): [Inline, ...Inline[]][] {
  const code = (each: Inline): string => each.diff_hunk.trimEnd().split("\n").at(-1) ?? "";
  const byPlace = new Map<string, [Inline, ...Inline[]][]>();
  for (const each of comments.toSorted((a, b) => a.id - b.id)) {
    const place = `${each.position} ${each.original_position} ${each.path}`;
    const here = byPlace.get(place) ?? [];
    const thread =
      here.findLast(([first]) => first.commit === each.commit) ??
      here.findLast(([first]) => code(first) === code(each) && !sameAccount(first.user, each.user));
    if (thread) thread.push(each);
    else byPlace.set(place, [...here, [each]]);
  }
  return [...byPlace.values()].flat().sort(([a], [b]) => a.id - b.id);
}

function threadOf([first, ...rest]: readonly [Inline, ...Inline[]], reactions: readonly Reaction[]): Thread {
  const resolver = [first, ...rest].find((each) => each.resolver !== GHOST)?.resolver ?? null;
  return {
    id: String(first.id),
    path: first.path,
    side: first.original_position ? "old" : "new",
    line: first.original_position || first.position || null,
    commit: first.commit || null,
    resolved: resolver !== null,
    resolvedBy: resolver,
    comments: [commentOf(first), ...rest.map(commentOf)],
    reactions,
  };
}

export function giteaThreads(
  api: Api,
  self: () => Promise<Account>,
  since: (minor: number) => Promise<boolean>,
): Threads {
  const limit = pLimit(CONCURRENT_READS);
  const commentsOf = async (id: PullRequestId, reviewId: number): Promise<z.infer<typeof inline>[]> =>
    (await api.get(`${pullPath(id)}/reviews/${reviewId}/comments`, z.array(inline).nullable())) ?? [];

  const reactionsTo = async (id: PullRequestId, commentId: number): Promise<Reaction[]> => {
    const found = await api.get(`${commentPath(id, commentId)}/reactions`, reactions);
    return votes(
      (found ?? []).map(({ user, content }) => [user.login, content]),
      "+1",
      "-1",
    );
  };

  /** A new review would absorb and publish whatever a failed one left pending. */
  const submit = async (id: PullRequestId, fields: object): Promise<number> => {
    for (const each of await api.list(`${pullPath(id)}/reviews`, review)) {
      if (each.state !== "PENDING" || !sameAccount(each.user, await self())) continue;
      assertOurLeftovers([each, ...(await commentsOf(id, each.id))].map(({ body }) => body));
      await api.send("DELETE", `${pullPath(id)}/reviews/${each.id}`);
    }
    const { data } = await api.send("POST", `${pullPath(id)}/reviews`, { event: "COMMENT", ...fields });
    return api.parse(review, data, false).id;
  };

  return {
    async threads(id, options) {
      const reviews = await api.list(`${pullPath(id)}/reviews`, review);
      const comments = await limit.map(
        reviews.filter((each) => each.state !== "PENDING" && each.comments_count > 0),
        async (each) => (await commentsOf(id, each.id)).map((found) => ({ ...found, commit: each.commit_id })),
      );
      return limit.map(group(comments.flat()), async (thread) =>
        threadOf(thread, options?.reactions ? await reactionsTo(id, thread[0].id) : []),
      );
    },
    async review(id: PullRequestId, { commit, body, comments }: InlineReview) {
      const reviewId = await submit(id, {
        commit_id: commit,
        body,
        comments: comments.map((each) => ({
          path: each.file.path,
          body: each.body,
          ...position(each.side, each.endLine),
        })),
      });
      // Gitea stores a comment wherever it is put, but shows it in the diff only if it found a hunk there.
      const lost = (await commentsOf(id, reviewId)).filter((each) => each.diff_hunk === "");
      for (const each of lost) await api.send("DELETE", commentPath(id, each.id));
      if (lost.length === 0) return;
      const places = lost.map((each) => `${each.path}:${each.original_position || each.position}`);
      throw asBadAnchor({ message: `Gitea's diff has no line for ${places.join(", ")}` });
    },
    async editThreadComment(id, _thread, commentId, body) {
      await api.send("PATCH", commentPath(id, commentId), { body });
    },
    async reply(id, thread, body) {
      if (await since(27)) await api.send("POST", `${pullPath(id)}/comments/${Number(thread.id)}/replies`, { body });
      else
        await submit(id, {
          commit_id: thread.commit,
          comments: [{ path: thread.path, body, ...position(thread.side, thread.line) }],
        });
    },
    async resolve(id, thread) {
      if (!(await since(26))) {
        throw new ForgeError("rejected", "This server's API cannot resolve a thread", "Gitea can from version 1.26.");
      }
      await api.send("POST", `${repositoryPath(id.repository)}/pulls/comments/${Number(thread.id)}/resolve`);
    },
  };
}
