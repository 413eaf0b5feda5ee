import type { ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { RunRequest } from "../app/mcp-run.ts";
import { listReviews, logEntrySchema, loggedReview } from "../app/review-log.ts";
import { PlumblineError } from "../core/error.ts";
import { EFFORTS, type Effort } from "../review/effort.ts";
import { pageInput, pageOfLists, pageOutput, shortened } from "./pages.ts";
import { type Standing, standingOf, standingSchema } from "./standing.ts";
import { name, targetInput, targetOf } from "./target.ts";
import { type Call, reads, type Tool, tool } from "./tool.ts";

/** Clients give up on a call after a minute, and progress does not always hold them. */
const WAIT_SECONDS = 25;
const LONGEST_WAIT_SECONDS = 50;
const REFUSAL_BYTES = 5000;
const LISTED_REVIEWS = 100;

const review = name.describe("The handle that start_review gave");
const wait_seconds = z
  .int()
  .min(0)
  .max(LONGEST_WAIT_SECONDS)
  .optional()
  .describe(`How long to wait before answering "running"; ${WAIT_SECONDS} by default`);

/** Linters are the project's own commands, and may write what they like. */
const RUNS_COMMANDS: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };

async function begin(request: Omit<RunRequest, "agent">, seconds: number | undefined, call: Call): Promise<Standing> {
  const run = (await import("../app/mcp-run.ts")).startRun({ ...request, agent: call.agent }, call.server);
  try {
    await run.wait((seconds ?? WAIT_SECONDS) * 1000, call.host);
    const state = run.state();
    if (state.kind === "failed") throw state.error;
    return standingOf(call.reviews.add(run), state);
  } catch (error) {
    // The caller has no handle, so nothing else would stop the work.
    run.cancel();
    throw error;
  }
}

const startReview = tool({
  name: "start_review",
  title: "Start a review",
  description:
    "Review a change by the team's rules and for defects. With no target it is this branch's work, committed or not. " +
    "Gives a handle, the rule findings, and questions for you to answer with answer_questions; or the report, if " +
    "there is nothing to ask. Posts nothing.",
  input: z.strictObject({
    ...targetInput,
    reviewer: z
      .enum(["agent", "model", "rules"])
      .optional()
      .describe("Who reads the code: you, the server's model, or nobody. By default the server's model if it has one."),
    context: z.string().max(20_000).optional().describe("What the change is for"),
    effort: z.enum(Object.keys(EFFORTS) as Effort[]).optional(),
    wait_seconds,
  }),
  output: standingSchema,
  annotations: ({ allowLinters }) => (allowLinters ? RUNS_COMMANDS : reads()),
  run(input, call) {
    const { reviewer, context = call.options.context, effort = call.options.effort } = input;
    const options = { ...call.options, context, effort };
    const request = { target: targetOf(input), reviewer, options, linters: options.allowLinters ?? false };
    return begin(request, input.wait_seconds, call);
  },
});

const answerQuestions = tool({
  name: "answer_questions",
  title: "Answer a review's questions",
  description:
    "Send answers to some or all of a review's open questions. Plumbline grounds, verifies and ranks them. Gives the " +
    "answers that it refused, then the next questions or the report.",
  input: z.strictObject({
    review,
    answers: z
      .array(z.strictObject({ id: name, answer: z.record(z.string(), z.unknown()).describe("Fits `answerSchema`") }))
      .max(500),
    give_up: z.boolean().optional().describe("Leave every other question unanswered, which makes the review partial"),
    wait_seconds,
  }),
  output: standingSchema.extend({
    refused: z.array(z.object({ id: z.string(), reason: z.string() })).describe("Mend these and send them again"),
  }),
  annotations: reads,
  async run(input, { reviews, host }) {
    const run = reviews.get(input.review);
    const state = run.state();
    if (state.kind === "failed") throw state.error;
    if (state.kind !== "questions") {
      throw new PlumblineError(`The review is ${state.kind}, and has no open question.`, "Call get_review.");
    }
    const refused = input.answers.flatMap(({ id, answer }) => {
      const reason = state.agent.answer(id, answer);
      return reason === null ? [] : [{ id, reason }];
    });
    if (input.give_up) state.agent.giveUp();
    await run.wait((input.wait_seconds ?? WAIT_SECONDS) * 1000, host);
    return { refused: shortened(refused, REFUSAL_BYTES), ...standingOf(input.review, run.state()) };
  },
});

async function home({ host }: Call): Promise<string> {
  return (await import("../app/mcp-case.ts")).homeOf(host);
}

const getReview = tool({
  name: "get_review",
  title: "Get a review's state or report",
  description: "Wait for a running review, or read a page of a review's questions or of its report.",
  input: z.strictObject({
    review: name.describe("The handle that start_review gave, or an id from list_reviews"),
    page: pageInput.describe("By default the first, or the first with an open question"),
    wait_seconds,
  }),
  output: standingSchema,
  annotations: reads,
  async run({ review: handle, page, wait_seconds: seconds = WAIT_SECONDS }, call) {
    const past = call.reviews.has(handle) ? null : await loggedReview(handle, await home(call), call.host.env);
    if (past) return standingOf(handle, { kind: "done", review: past, logId: handle }, page);
    const run = call.reviews.get(handle);
    await run.wait(seconds * 1000, call.host);
    return standingOf(handle, run.state(), page);
  },
});

const cancelReview = tool({
  name: "cancel_review",
  title: "Cancel a review",
  description: "Stop a review that has not finished, with its model requests. It gives no report.",
  input: z.strictObject({ review }),
  output: z.object({ cancelled: z.boolean().describe("False if it had ended already") }),
  annotations: () => ({ readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false }),
  async run(input, { reviews }) {
    const run = reviews.get(input.review);
    const cancelled = ["running", "questions"].includes(run.state().kind);
    if (cancelled) run.cancel();
    return { cancelled };
  },
});

const listPastReviews = tool({
  name: "list_reviews",
  title: "List finished reviews",
  description: `The last ${LISTED_REVIEWS} reviews that finished in this repository, newest first. get_review reads one.`,
  input: z.strictObject({ page: pageInput }),
  output: z.object({ reviews: z.array(logEntrySchema), ...pageOutput }),
  annotations: () => ({ readOnlyHint: true, openWorldHint: false }),
  async run({ page }, call) {
    const reviews = await listReviews(await home(call), LISTED_REVIEWS, call.host.env);
    const { lists, ...place } = pageOfLists({ reviews }, page);
    return { ...lists, ...place };
  },
});

const runLint = tool({
  name: "run_lint",
  title: "Run linters and rules",
  description:
    "Run the project's configured linters and the team's mechanical rules on a change's lines, with no model. " +
    "With no target it is this branch's work, committed or not.",
  input: z.strictObject({ ...targetInput, wait_seconds }),
  output: standingSchema,
  annotations: () => RUNS_COMMANDS,
  run: (input, call) =>
    begin(
      { target: targetOf(input), reviewer: "rules", options: call.options, linters: true },
      input.wait_seconds,
      call,
    ),
});

export const REVIEW_TOOLS: readonly Tool[] = [
  startReview,
  answerQuestions,
  getReview,
  cancelReview,
  listPastReviews,
  runLint,
];
