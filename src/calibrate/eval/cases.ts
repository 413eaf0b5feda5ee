import * as z from "zod";
import { messageOf, PlumblineError } from "../../core/error.ts";

const SIDES: Readonly<Record<string, "new" | "old">> = { new: "new", right: "new", old: "old", left: "old" };

/** Says something of a case and changes no score, so any value will do. */
const description = z.string().nullable().catch(null);
const optional = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || null);
const lineNumber = z.preprocess((value) => value || null, z.coerce.number().int().min(1).nullable());
const side = optional.refine((text) => text === null || text.toLowerCase() in SIDES, "must be new, old, right or left");

const label = z
  .object({
    path: optional,
    from: lineNumber.default(null),
    to: lineNumber.default(null),
    side,
    text: optional,
    category: description,
    severity: description,
  })
  .transform(({ path, from, to, side, text, ...rest }) => {
    const lines = [from, to].filter((line) => line !== null).sort((a, b) => a - b);
    const place = { path: path?.replaceAll("\\", "/").replace(/^\.?\//, "") ?? null };
    const range = { from: lines[0] ?? null, to: lines.at(-1) ?? null };
    return { ...place, ...range, side: SIDES[side?.toLowerCase() ?? "new"] ?? "new", text: text ?? "", ...rest };
  })
  .refine(
    ({ path, from, text }) => text !== "" || (path !== null && from !== null),
    "needs `text`, or `path` and `from`",
  );

const labelledCase = z
  .object({
    id: z.union([z.string().min(1), z.number().transform(String)]),
    benchmark: description,
    title: description,
    description,
    repo: optional,
    base: optional,
    head: optional,
    patch: optional,
    before: optional,
    after: optional,
    labels: z.array(label, "must be a list; give [] for a clean change"),
  })
  .refine(
    ({ base, head, patch, after }) => [base ?? head, patch, after].filter(Boolean).length === 1 && !base === !head,
    "needs exactly one of: `base` and `head`, `patch`, or `after`",
  );

export type Label = Readonly<z.infer<typeof label>>;
export type LabelledCase = Readonly<z.infer<typeof labelledCase>>;

export function issuesOf({ issues }: z.ZodError): string {
  const [{ path, message }] = issues as [z.core.$ZodIssue];
  return path.length > 0 ? `${path.join(".")}: ${message}` : message;
}

/** Reads JSON lines. `name` is the file's, for messages. */
export function parseCases(text: string, name: string): LabelledCase[] {
  const lineOf = new Map<string, number>();
  const cases = text.split("\n").flatMap((line, index) => {
    const refusal = (cause: string, advice: string): PlumblineError =>
      new PlumblineError(`${name}:${index + 1}: ${cause}`, advice);
    if (line.trim() === "") return [];
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch (error) {
      throw refusal(`not valid JSON: ${messageOf(error)}`, "Write each case as one JSON object on one line.");
    }
    const { data, error } = labelledCase.safeParse(value);
    if (error) throw refusal(issuesOf(error), "docs/eval.md describes a case's fields.");
    const first = lineOf.get(data.id);
    if (first) throw refusal(`the id "${data.id}" is also on line ${first}`, "Give each case its own id.");
    lineOf.set(data.id, index + 1);
    return [data];
  });
  if (cases.length > 0) return cases;
  throw new PlumblineError(`${name} holds no cases`, "Write each case as one JSON object on one line.");
}
