import * as z from "zod";
import { PlumblineError } from "../core/error.ts";
import { PRIORITIES } from "../core/priority.ts";
import { EFFORTS, type Effort } from "../review/effort.ts";
import type { ReviewOptions, Target } from "./review-options.ts";

const text = z.string();
const texts = z.array(text);
const includeIgnored = z.boolean().optional();

const target = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("branch"), includeIgnored }),
  z.strictObject({ kind: z.literal("paths"), paths: texts, includeIgnored }),
  z.strictObject({ kind: z.literal("staged") }),
  z.strictObject({ kind: z.literal("commit"), rev: text }),
  z.strictObject({ kind: z.literal("range"), base: text, head: text.optional() }),
  z.strictObject({ kind: z.literal("diff"), bytes: z.instanceof(Uint8Array) }),
  z.strictObject({ kind: z.literal("pull-request"), pullRequest: z.union([text, z.literal(true)]) }),
]) satisfies z.ZodType<Target>;

const options = {
  rules: text,
  failOn: z.enum(PRIORITIES),
  dryRun: z.boolean(),
  effort: z.enum(Object.keys(EFFORTS) as Effort[]),
  maxFiles: z.number(),
  context: text,
  language: text,
  lintReports: texts,
  allowLinters: z.boolean(),
  sandbox: text,
  sandboxRead: texts,
  model: z.union([text, z.literal(false)]),
  modelName: text,
  contextTokens: z.number(),
  timeoutMs: z.number(),
  deadlineMs: z.number(),
  concurrency: z.number(),
  maxTokens: z.number(),
  maxRequests: z.number(),
  cacheDir: text,
  cache: z.boolean(),
} satisfies { [Name in keyof ReviewOptions]-?: z.ZodType<ReviewOptions[Name]> };

const request = z.strictObject({ target, ...options }).partial();

/** A caller in JavaScript has no types, and an option that was ignored would review another change, or block nothing. */
export function parseRequest(given: unknown): ReviewOptions & { readonly target?: Target } {
  const { data, error } = request.safeParse(given);
  if (data) return data;
  throw new PlumblineError(
    `review() cannot use its options:\n${z.prettifyError(error)}`,
    'See the Request type. What to review goes in `target`, as in { kind: "range", base: "main" }.',
  );
}
