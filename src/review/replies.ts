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

/** Each entry is checked by itself, so that a malformed one does not cost the others. */
function entries(schema: z.ZodType<Stated>): z.ZodType<(Stated | null)[]> {
  return z.array(schema.nullable().catch(null)).max(MOST_ENTRIES * 10);
}

function statementOf(all: readonly (Stated | null)[], summary: string, praise: string | null): Statement {
  const stated = all.filter((entry) => entry !== null).slice(0, MOST_ENTRIES);
  return { summary, praise, stated, malformed: all.length - stated.length };
}

function usable(schema: z.ZodType<Statement>): z.ZodType<Statement> {
  return schema.refine(({ stated, malformed }) => stated.length > 0 || malformed === 0, "No entry follows the schema");
}

/** What is accepted. */
export const reviewStatement = usable(
  z
    .object({
      findings: entries(finding),
      notes: entries(note.transform((entry) => ({ ...LESSER, ...entry }))).catch([]),
      ...about,
    })
    .transform(({ findings, notes, summary, praise }) => statementOf([...findings, ...notes], summary, praise)),
);

export const guidelinesStatement = usable(
  z
    .object({ breaches: entries(breach.transform((entry) => ({ ...LESSER, certainty: "shown" as const, ...entry }))) })
    .transform(({ breaches }) => statementOf(breaches, "", null)),
);
