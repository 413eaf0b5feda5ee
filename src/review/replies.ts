import * as z from "zod";
import { CATEGORIES } from "../core/priority.ts";

const place = { path: z.string(), line: z.number(), quote: z.string() };
const title = z.string().trim().min(1);
const priority = z
  .string()
  .toUpperCase()
  .pipe(z.enum(["P0", "P1", "P2"]));
const category = z.string().toLowerCase().pipe(z.enum(CATEGORIES));
const fix = z.string().nullable().catch(null);
const also = z.array(z.string()).catch([]);
const about = { summary: z.string().catch(""), praise: z.string().nullable().catch(null) };

const finding = z.object({
  ...place,
  title,
  detail: z.string(),
  priority,
  category: category.catch("correctness"),
  certainty: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["shown", "likely", "possible"]))
    .catch("likely"),
  check: z.array(z.string()).catch([]),
  fix,
  also,
});

// A reply's length is most of a review's time, so lesser faults and breaches have fewer fields.
const note = z.object({ ...place, title });
const breach = z.object({ guideline: z.string(), ...place, title, priority, fix, also });

/** What a model is asked for. */
export const reviewReply = z.object({ findings: z.array(finding), notes: z.array(note), ...about });
export const guidelinesReply = z.object({ breaches: z.array(breach) });

/** One entry of either reply, before it is grounded. */
export type Stated = z.infer<typeof finding> & { readonly guideline?: string };

export interface Statement {
  readonly summary: string;
  readonly praise: string | null;
  readonly stated: readonly Stated[];
  readonly malformed: number;
}

const MOST_ENTRIES = 100;
const LESSER: Omit<Stated, keyof z.infer<typeof note>> = {
  detail: "",
  priority: "P2",
  category: "maintainability",
  certainty: "likely",
  check: [],
  fix: null,
  also: [],
};

/** The quote places an entry, so a line that is given as text, or not at all, does not cost it. */
export const statedLine = z.coerce.number().catch(0);

/** Each entry is checked by itself, so that a malformed one does not cost the others. */
function entries(schema: z.ZodType<Stated>): z.ZodType<(Stated | null)[]> {
  return z.array(schema.nullable().catch(null)).max(MOST_ENTRIES * 10);
}

/** A list whose every entry is malformed must not pass for an empty one. */
function usable(schema: z.ZodType<Stated>): z.ZodType<(Stated | null)[]> {
  return entries(schema).refine((all) => all.length === 0 || all.some(Boolean), "No entry follows the schema");
}

function statementOf(all: readonly (Stated | null)[], summary: string, praise: string | null): Statement {
  const stated = all.filter((entry) => entry !== null).slice(0, MOST_ENTRIES);
  return { summary, praise, stated, malformed: all.length - stated.length };
}

/** What is accepted. */
export const reviewStatement: z.ZodType<Statement> = z
  .object({
    findings: usable(finding.extend({ line: statedLine })),
    notes: entries(note.extend({ line: statedLine }).transform((entry) => ({ ...LESSER, ...entry }))).catch([]),
    ...about,
  })
  .transform(({ findings, notes, summary, praise }) => statementOf([...findings, ...notes], summary, praise));

export const guidelinesStatement: z.ZodType<Statement> = z
  .object({
    breaches: usable(
      breach.extend({ line: statedLine }).transform((entry) => ({ ...LESSER, certainty: "shown" as const, ...entry })),
    ),
  })
  .transform(({ breaches }) => statementOf(breaches, "", null));
