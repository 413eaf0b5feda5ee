import pLimit from "p-limit";
import * as z from "zod";
import {
  type Forge,
  ForgeError,
  failedAs,
  type InlineComment,
  type PullRequestId,
  type Reaction,
  type Thread,
} from "../../../core/forge.ts";
import type { Api } from "../api.ts";
import { asBadAnchor } from "../failure.ts";
import { GHOST, votes } from "../fields.ts";
import { positionsOf } from "./position.ts";
import { account, commentOf, type MergeRequest, note, pageUrl, requestPath } from "./records.ts";

type Discussions = Pick<
  Forge,
  "comments" | "comment" | "editComment" | "threads" | "review" | "editThreadComment" | "reply" | "resolve"
>;
type ReadRequest = (id: PullRequestId) => Promise<MergeRequest>;

const CONCURRENT_READS = 4;
const discussion = z.object({ id: z.string(), notes: z.array(note) });
const award = z.object({ id: z.int(), name: z.string(), user: account });
const threadPath = (id: PullRequestId, thread: Thread): string =>
  `${requestPath(id)}/discussions/${encodeURIComponent(thread.id)}`;

function threadOf(page: string, raw: z.infer<typeof discussion>): Thread[] {
  const notes = raw.notes.filter((each) => !each.system);
  const [first, ...replies] = notes;
  if (!first?.resolvable) return [];
  const { position } = first;
  const resolved = notes.every((each) => each.resolved);
  const resolver = (replies.at(-1) ?? first).resolved_by;
  return [
    {
      id: raw.id,
      path: position?.new_path || position?.old_path || null,
      side: position?.old_line && !position.new_line ? "old" : "new",
      line: position?.new_line ?? position?.old_line ?? null,
      commit: position?.head_sha || null,
      resolved,
      resolvedBy: resolved && resolver !== GHOST ? resolver : null,
      comments: [commentOf(page, first), ...replies.map((each) => commentOf(page, each))],
      reactions: [],
    },
  ];
}

export function gitlabDiscussions(api: Api, serverUrl: string, readRequest: ReadRequest): Discussions {
  const reactionsTo = async (id: PullRequestId, noteId: string): Promise<Reaction[]> => {
    const awards = await api.list(`${requestPath(id)}/notes/${noteId}/award_emoji`, award);
    return votes(
      awards.map(({ user, name }) => [user.login, name.replace(/_tone\d$/, "")]),
      "thumbsup",
      "thumbsdown",
    );
  };

  /** Gives GitLab's complaint if no position fits. */
  const place = async (id: PullRequestId, version: object, comment: InlineComment): Promise<ForgeError | null> => {
    let complaint = null;
    for (const position of positionsOf(comment)) {
      try {
        await api.send("POST", `${requestPath(id)}/discussions`, {
          body: comment.body,
          position: { ...version, ...position },
        });
        return null;
      } catch (error) {
        if (!failedAs(error, "rejected") || !/line_code|position/.test(error.message)) throw error;
        complaint = error;
      }
    }
    return complaint;
  };

  return {
    async comments(id) {
      const notes = await api.list(`${requestPath(id)}/notes?order_by=created_at&sort=asc`, note);
      return notes
        .filter((each) => !each.system && !each.type?.endsWith("DiffNote"))
        .map((each) => commentOf(pageUrl(serverUrl, id), each));
    },
    async comment(id, body) {
      const { data } = await api.send("POST", `${requestPath(id)}/notes`, { body });
      return commentOf(pageUrl(serverUrl, id), api.parse(note, data, false));
    },
    async editComment(id, commentId, body) {
      await api.send("PUT", `${requestPath(id)}/notes/${Number(commentId)}`, { body });
    },
    async threads(id, options) {
      const found = (await api.list(`${requestPath(id)}/discussions`, discussion)).flatMap((each) =>
        threadOf(pageUrl(serverUrl, id), each),
      );
      if (!options?.reactions) return found;
      return pLimit(CONCURRENT_READS).map(found, async (each) => ({
        ...each,
        reactions: await reactionsTo(id, each.comments[0].id),
      }));
    },
    // Draft notes would make it one notification, but one with a bad position is dropped without a word.
    async review(id, { commit, comments }) {
      const version = (await readRequest(id)).diff_refs;
      if (version?.head_sha !== commit) {
        throw new ForgeError(
          "head-moved",
          `GitLab's diff of !${id.number} does not end at ${commit}`,
          "Review the merge request again.",
        );
      }
      let complaint = null;
      for (const comment of comments) complaint = (await place(id, version, comment)) ?? complaint;
      if (complaint) throw asBadAnchor(complaint);
    },
    async editThreadComment(id, thread, commentId, body) {
      await api.send("PUT", `${threadPath(id, thread)}/notes/${Number(commentId)}`, { body });
    },
    async reply(id, thread, body) {
      await api.send("POST", `${threadPath(id, thread)}/notes`, { body });
    },
    async resolve(id, thread) {
      await api.send("PUT", threadPath(id, thread), { resolved: true });
    },
  };
}
