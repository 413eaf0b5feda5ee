import * as z from "zod";
import type { ThreadList } from "../app/mcp-threads.ts";
import { PlumblineError } from "../core/error.ts";
import { pageInput, pageOfLists, pageOutput } from "./pages.ts";
import { name, pullRequestInput } from "./target.ts";
import { type Call, reads, type Tool, tool } from "./tool.ts";

const threadSchema = z.object({
  id: z.string(),
  origin: z.enum(["plumbline", "bot", "person"]),
  path: z.string().nullable(),
  line: z.int().nullable().describe("As numbered at `commit`"),
  side: z.enum(["new", "old"]),
  commit: z.string().nullable(),
  url: z.string(),
  comments: z.array(
    z.object({ author: z.string(), ours: z.boolean().describe("Plumbline posted it"), text: z.string() }),
  ),
});

function entryOf({ thread, origin, messages }: ThreadList["threads"][number]): z.infer<typeof threadSchema> {
  const { id, path, line, side, commit } = thread;
  const comments = messages.map(({ author, ours, text }) => ({ author, ours, text }));
  return { id, origin, path, line, side, commit, url: thread.comments[0].url, comments };
}

async function newList(pullRequest: string, { options, host, server, threadLists }: Call): Promise<string> {
  const { openThreadList } = await import("../app/mcp-threads.ts");
  // The call may cancel the reading, but must not take the list's repository with it when it ends.
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(host.signal.reason);
  host.signal.throwIfAborted();
  host.signal.addEventListener("abort", stop);
  try {
    const signal = AbortSignal.any([server.signal, stopping.signal]);
    return threadLists.add(await openThreadList(pullRequest, options, { ...host, signal }));
  } finally {
    host.signal.removeEventListener("abort", stop);
  }
}

export const listThreads = tool({
  name: "list_threads",
  title: "List unresolved threads",
  description:
    "A pull request's unresolved review threads, from Plumbline, from bots that the operator lists and from people " +
    "with write access. Give `pull_request` for a new list, or `threads` to read one again.",
  input: z.strictObject({
    pull_request: pullRequestInput.optional(),
    threads: name.optional().describe("The handle of an earlier list"),
    page: pageInput,
  }),
  output: z.object({
    threads: z.string().describe("The list's handle"),
    url: z.string(),
    branch: z.string(),
    head: z.string(),
    checkedOut: z.boolean().describe("Whether the working tree was at `head` when the list was made"),
    unresolved: z.array(threadSchema),
    ...pageOutput,
  }),
  annotations: reads,
  async run({ pull_request, threads, page }, call) {
    if ((pull_request === undefined) === (threads === undefined)) {
      throw new PlumblineError("list_threads needs either pull_request or threads.", "Give one of them.");
    }
    const handle = threads ?? (await newList(String(pull_request), call));
    const list = call.threadLists.get(handle);
    const { ref, head } = list.source.pullRequest;
    const { lists, ...place } = pageOfLists({ unresolved: list.threads.map(entryOf) }, page);
    return {
      threads: handle,
      url: ref.url,
      branch: head.name,
      head: head.sha,
      checkedOut: list.checkedOut,
      ...lists,
      ...place,
    };
  },
});

const postReview = tool({
  name: "post_review",
  title: "Post a review",
  description:
    "Publish a finished review on the pull request that it is of: inline comments, a summary and a commit status. " +
    "It updates Plumbline's earlier comments there, and posts nothing twice.",
  input: z.strictObject({ review: name.describe("The handle that start_review gave") }),
  output: z.object({
    url: z.string().nullable().describe("Of the summary"),
    status: z.enum(["pending", "success", "failure", "error"]),
    description: z.string(),
    newComments: z.int(),
    notices: z.array(z.string()),
  }),
  annotations: () => ({ readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: true }),
  async run({ review }, { reviews, options, host, inTurn }) {
    const state = reviews.get(review).state();
    if (state.kind === "failed") throw state.error;
    if (state.kind !== "done") throw new PlumblineError("The review is not finished.", "Call get_review, and go on.");
    const url = state.review.change.pullRequest?.url;
    if (!url) throw new PlumblineError("The review is not of a pull request.", "Call start_review with pull_request.");
    const { postOn } = await import("../app/mcp-threads.ts");
    const { findings, status, notices } = await inTurn(() => postOn(url, state.review, options, host));
    const newComments = findings.filter(({ posted }) => posted).length;
    return {
      url: status.url,
      status: status.state,
      description: status.description,
      newComments,
      notices: [...notices],
    };
  },
});

const replyToThread = tool({
  name: "reply_to_thread",
  title: "Reply to a thread",
  description: "Reply to one thread of a list from list_threads. It resolves nothing, and posts no reply twice.",
  input: z.strictObject({
    threads: name.describe("The handle that list_threads gave"),
    thread: name.describe("The thread's `id`"),
    text: z.string().trim().min(1).max(4000).describe("Markdown. Secrets, mentions and images are taken out."),
    fixed: z
      .boolean()
      .optional()
      .describe("Name the new head as the fix. Refused if nothing was pushed since the list."),
  }),
  output: z.object({ posted: z.boolean().describe("False if the thread had this reply already"), url: z.string() }),
  annotations: () => ({ readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true }),
  async run({ threads, thread, text, fixed = false }, { threadLists, options, host, inTurn }) {
    const list = threadLists.get(threads);
    const { replyIn } = await import("../app/mcp-threads.ts");
    return inTurn(() => replyIn(list, { thread, text, fixed }, options, host));
  },
});

export const WRITING_TOOLS: readonly Tool[] = [postReview, replyToThread];
