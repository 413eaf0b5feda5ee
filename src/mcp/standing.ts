import * as z from "zod";
import type { RunState } from "../app/mcp-run.ts";
import { type Review, reviewSchema } from "../core/review.ts";
import { placeOf, reportedIn } from "../report/findings.ts";
import { bytesOf, pageOfLists, pageOutput, paginate, shortened } from "./pages.ts";
import { questionPage, questionPageSchema } from "./question-pages.ts";

/** For what stands on a page beside its items. */
const FRAME_BYTES = 4000;

const ruleFindingsSchema = z.object({
  total: z.int(),
  first: z.array(
    z.object({ rule: z.string().nullable(), blocks: z.boolean(), place: z.string().nullable(), title: z.string() }),
  ),
});

/** Where a review stands. Every tool that moves one on gives this. */
export const standingSchema = z.object({
  review: z.string().describe("The review's handle"),
  state: z.enum(["questions", "running", "done"]),
  next: z.string().describe("What to do now"),
  ...pageOutput,
  progress: z.string().optional().describe("While `running`"),
  ...questionPageSchema.partial().shape,
  ruleFindings: ruleFindingsSchema.optional().describe("What rules have found with no model; the report will have all"),
  report: reviewSchema.optional().describe("When `done`. Its lists go on over the pages."),
  totals: z.object({ violations: z.int(), suggestions: z.int(), withheld: z.int() }).optional(),
  logId: z.string().nullable().optional().describe("When `done`: its name in the local log"),
});

export type Standing = z.infer<typeof standingSchema>;

function ruleFindingsOf(review: Review): z.infer<typeof ruleFindingsSchema> {
  const all = reportedIn(review).map((finding) => {
    const { rule, blocks, title } = finding;
    return shortened({ rule, blocks, place: placeOf(finding), title }, FRAME_BYTES);
  });
  return { total: all.length, first: paginate(all, bytesOf, FRAME_BYTES)[0] ?? [] };
}

function reportPage(review: Review, number?: number): Pick<Standing, "next" | "page" | "pages" | "report" | "totals"> {
  const { violations, suggestions, notices, withheld, suppressions, shadow, files, ...frame } = review;
  const all = { violations, suggestions, notices, withheld, suppressions, shadow, files };
  const { lists, page, pages } = pageOfLists(all, number);
  const rest = page < pages ? ` The lists go on: call get_review with page ${page + 1}.` : "";
  return {
    next: `Give the user the verdict and the findings. \`withheld\` says which were refused, and why.${rest}`,
    page,
    pages,
    totals: { violations: violations.length, suggestions: suggestions.length, withheld: withheld.length },
    report: { ...shortened(frame, FRAME_BYTES), ...lists },
  };
}

/** Throws the error of a review that failed. */
export function standingOf(review: string, state: RunState, page?: number): Standing {
  switch (state.kind) {
    case "failed":
      throw state.error;
    case "done":
      return { review, state: "done", ...reportPage(state.review, page), logId: state.logId };
    case "running": {
      const next = "Call get_review, which waits for the result.";
      return { review, state: "running", next, page: 1, pages: 1, progress: state.progress };
    }
    case "questions": {
      const asked = questionPage(state.agent.round(), page);
      const last = asked.questions.at(-1);
      const more =
        last && last.part < last.parts ? ` ${last.id} goes on: first call get_review with page ${asked.page + 1}.` : "";
      const next = last
        ? `Answer each question as its format says, and send the answers to answer_questions.${more}`
        : "This page is answered. Call get_review with no page for the open questions.";
      return { review, state: "questions", next, ruleFindings: ruleFindingsOf(state.byRules), ...asked };
    }
  }
}
