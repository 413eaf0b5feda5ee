import * as z from "zod";
import type { Case } from "../app/review.ts";
import type { Target } from "../app/review-options.ts";
import { PlumblineError } from "../core/error.ts";
import type { Call } from "./tool.ts";

const LONGEST_DIFF = 4_000_000;

export const name = z.string().min(1).max(1000);
export const pullRequestInput = z.union([z.int().min(1), name]).describe("A pull or merge request's number or URL");

/** At most one of these. With none, the target is this branch's work, committed or not. */
export const targetInput = {
  pull_request: pullRequestInput.optional(),
  base: name.optional().describe("The commits since the merge base with this ref"),
  head: name.optional().describe("With `base`: where the commits end; HEAD by default"),
  commit: name.optional().describe("One commit"),
  staged: z.boolean().optional().describe("What is staged"),
  paths: z.array(name).min(1).max(1000).optional().describe("Whole files or folders, as if they were added"),
  diff: z.string().min(1).max(LONGEST_DIFF).optional().describe("The text of a patch"),
};

export const changeInput = {
  handle: name.optional().describe("A review or threads handle, for the very change that it is about"),
  pull_request: pullRequestInput.optional(),
};

type TargetInput = z.output<z.ZodObject<typeof targetInput>>;

function requireOne(fields: Readonly<Record<string, unknown>>): void {
  const given = Object.keys(fields).filter((key) => fields[key]);
  if (given.length > 1) throw new PlumblineError(`${given.join(" and ")} each name a change.`, "Give one of them.");
}

export function targetOf({ pull_request, base, head, commit, staged, paths, diff }: TargetInput): Target {
  requireOne({ pull_request, base, commit, staged, paths, diff });
  if (head && !base) throw new PlumblineError("head needs base.", 'Add one, such as base "main".');
  if (pull_request) return { kind: "pull-request", pullRequest: String(pull_request) };
  if (base) return { kind: "range", base, head };
  if (commit) return { kind: "commit", rev: commit };
  if (diff) return { kind: "diff", bytes: Buffer.from(diff) };
  return paths ? { kind: "paths", paths } : { kind: staged ? "staged" : "branch" };
}

/** The change that a reading tool is asked about. */
export async function caseOf(
  { handle, pull_request }: z.output<z.ZodObject<typeof changeInput>>,
  { reviews, threadLists, options, host }: Call,
): Promise<Case> {
  requireOne({ handle, pull_request });
  if (handle) return handle.startsWith("threads_") ? threadLists.get(handle).opened : reviews.get(handle).opened;
  return (await import("../app/mcp-case.ts")).openConfined(targetOf({ pull_request }), options, host);
}
