import * as z from "zod";
import { failedAs, type InlineComment, type InlineReview } from "../../../core/forge.ts";
import type { Api } from "../api.ts";
import { asBadAnchor, assertOurLeftovers } from "../failure.ts";
import { text } from "../fields.ts";

const BAD_ANCHOR =
  /could not be resolved|part of the diff|same hunk|must precede|position is invalid|diff (entry )?.*too large|diff.hunk/i;
const written = z.object({ id: z.int(), body: text, state: z.string().optional() });

/**
 * While the account has a pending review, GitHub turns down its new reviews and replies. Only the account's own pending
 * review is ever listed.
 */
export async function postPastPending(api: Api, pullPath: string, route: string, body: object): Promise<void> {
  try {
    await api.send("POST", pullPath + route, body);
  } catch (error) {
    if (!failedAs(error, "rejected") || !/pending review/i.test(error.message)) throw error;
    const pending = (await api.list(`${pullPath}/reviews`, written)).find((each) => each.state === "PENDING");
    if (!pending) throw error;
    const path = `${pullPath}/reviews/${pending.id}`;
    assertOurLeftovers([pending, ...(await api.list(`${path}/comments`, written))].map((each) => each.body));
    await api.send("DELETE", path);
    await api.send("POST", pullPath + route, body);
  }
}

function anchored({ file, side, line, endLine, body }: InlineComment): object {
  const where = side === "new" ? "RIGHT" : "LEFT";
  return {
    path: file.path,
    body,
    line: endLine,
    side: where,
    ...(line < endLine && { start_line: line, start_side: where }),
  };
}

export async function postReview(api: Api, pullPath: string, { commit, body, comments }: InlineReview): Promise<void> {
  try {
    await postPastPending(api, pullPath, "/reviews", {
      commit_id: commit,
      event: "COMMENT",
      body,
      comments: comments.map(anchored),
    });
  } catch (error) {
    throw failedAs(error, "rejected") && BAD_ANCHOR.test(error.message) ? asBadAnchor(error) : error;
  }
}
