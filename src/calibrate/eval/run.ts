import * as z from "zod";
import { PlumblineError } from "../../core/error.ts";
import { jsonIn } from "../../core/json.ts";
import { PRIORITIES } from "../../core/priority.ts";
import { reviewSchema } from "../../core/review.ts";
import { issuesOf } from "./cases.ts";

const count = z.int().min(0);
const place = { path: z.string().nullable(), line: z.int().nullable() };
const { usage } = reviewSchema.shape;

const labelResult = z.object({
  ...place,
  text: z.string(),
  severity: z.string().nullable(),
  result: z.enum(["found", "missed", "unscored"]),
});

const findingResult = z.object({
  ...place,
  title: z.string(),
  detail: z.string(),
  rule: z.string().nullable(),
  priority: z.enum(PRIORITIES),
  result: z.enum(["matched", "duplicate", "false-alarm", "unscored"]),
  /** The index of the label that it matches or repeats. */
  label: count.nullable(),
});

const caseResult = z.object({
  id: z.string(),
  benchmark: z.string().nullable(),
  /** A failed case has no labels or findings here, and is in no score. */
  status: z.enum(["complete", "partial", "failed"]),
  reason: z.string().nullable(),
  labels: z.array(labelResult),
  findings: z.array(findingResult),
  /** Of the review alone, as is the time. */
  usage,
  elapsedMs: count,
});

const runSchema = z.object({
  version: z.literal(1),
  model: z.string().nullable(),
  judge: z.string().nullable(),
  counted: z.enum(["inline", "all"]),
  cases: z.array(caseResult),
});

export type LabelResult = Readonly<z.infer<typeof labelResult>>;
export type FindingResult = Readonly<z.infer<typeof findingResult>>;
export type CaseResult = Readonly<z.infer<typeof caseResult>>;
export type Run = Readonly<z.infer<typeof runSchema>>;

/** The run that a text holds, or null if it is no saved run at all. */
export function savedRun(text: string, name: string): Run | null {
  const value = jsonIn(text);
  if (!z.object({ version: z.number(), cases: z.array(z.unknown()) }).safeParse(value).success) return null;
  const { data, error } = runSchema.safeParse(value);
  if (data) return data;
  throw new PlumblineError(`${name} is not a usable run: ${issuesOf(error)}`, "Save it again with `eval --output`.");
}
