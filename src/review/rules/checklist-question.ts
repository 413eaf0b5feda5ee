import * as z from "zod";
import type { FileChange } from "../../core/change.ts";
import { type Question, question } from "../../core/question.ts";
import type { Query } from "../../policy/action-schema.ts";
import { flaggedBy } from "../../policy/action-schema.ts";
import type { Rule } from "../../policy/rule.ts";
import { fill, type Variables } from "../../policy/template.ts";
import { layoutOf, type Piece, printPath, printPiece } from "../listing.ts";
import { languageLine } from "../prompts/language.ts";
import { statedLine } from "../replies.ts";
import { CHECKLIST_SYSTEM } from "./checklist-prompt.ts";
import type { Reference } from "./references.ts";
import type { RuleRun } from "./run.ts";
import { choicesOf, clipped, fieldsOf, printReferences, statedConfidence } from "./wording.ts";

const OTHER_FILES_NAMED = 40;
const MAX_REFERENCE_TOKENS = 6000;

/** A checklist rule, ready to be asked. */
export interface Item {
  readonly rule: Rule;
  readonly query: Query;
  /** Those that it is asked of, not masked, by path. */
  readonly files: ReadonlyMap<string, FileChange>;
  readonly variables: Variables;
  readonly references: readonly Reference[];
}

const place = { rule: z.string(), path: z.string(), line: z.number(), quote: z.string() };
const fields = z.array(z.object({ name: z.string(), value: z.string() }));

const reply = z.object({
  occurrences: z.array(z.object({ ...place, reason: z.string(), answer: z.string(), confidence: z.number(), fields })),
});

const stated = z.object({
  occurrences: z.array(
    z.object({
      ...place,
      line: statedLine,
      reason: z.string().catch(""),
      answer: z.unknown().optional(),
      confidence: statedConfidence,
      fields: fields.catch([]),
    }),
  ),
});

export function occurrencesIn(value: unknown): z.infer<typeof stated>["occurrences"] {
  return stated.parse(value).occurrences;
}

/** The rule that a model means: by its id, or by what else its heading in the request says. */
export function itemNamed(items: readonly Item[], said: string): Item | undefined {
  const words = said.trim().toLowerCase();
  const namesOf = ({ id, name }: Rule): string[] =>
    [id, name, `${id}: ${name}`].flatMap((each) => [each, `Rule ${each}`]);
  return (
    items.find(({ rule }) => rule.id === said) ??
    items.find(({ rule }) => namesOf(rule).some((name) => name.toLowerCase() === words))
  );
}

function printItem(
  { rule, query, files, variables, references }: Item,
  paths: readonly string[],
  maxTokens: number,
): string {
  const covered = paths.filter((path) => files.has(path));
  const quoted = (choices: readonly string[]): string => choices.map((choice) => JSON.stringify(choice)).join(" or ");
  return [
    `## Rule ${rule.id}${rule.name === rule.id ? "" : `: ${rule.name}`}`,
    rule.description,
    covered.length < paths.length && `Covers only: ${covered.map(printPath).join(", ")}`,
    `Question: ${fill(query.prompt, variables, (value) => clipped(value, maxTokens)).trim()}`,
    query.choices && `Allowed answers: ${quoted(choicesOf(query))}`,
    `Broken where the answer is ${quoted(flaggedBy(query))}.`,
    ...Object.entries(fieldsOf(rule, query)).map(([name, description]) => `Field ${name}: ${description}`),
    ...printReferences(references, maxTokens),
  ]
    .filter(Boolean)
    .join("\n");
}

export async function checklistQuestion(
  items: readonly Item[],
  pieces: readonly Piece[],
  run: RuleRun,
): Promise<Question> {
  const paths = [...new Set(pieces.map(({ file }) => file.path))];
  const share =
    Math.min(MAX_REFERENCE_TOKENS, (run.contextTokens ?? 0) / 5) /
    (items.filter((item) => item.references.length).length || 1);
  const rules = await run.masker.text(items.map((item) => printItem(item, paths, share)).join("\n\n"));
  // A question such as "is it tested?" cannot be answered from one part of a change alone.
  const others = run.modelFiles.filter(({ path }) => !paths.includes(path)).map(({ path }) => printPath(path));
  const named = [...others.slice(0, OTHER_FILES_NAMED), ...(others.length > OTHER_FILES_NAMED ? ["and more"] : [])];
  const closing = [
    ...(named.length > 0 ? [`Also changed, and not shown: ${named.join(", ")}`] : []),
    languageLine(run.language, "the reason and any other prose"),
  ];
  const prompt = ["# Checklist", rules, "# Change", ...pieces.map(printPiece), ...closing].join("\n\n");
  const unnumbered = pieces.map(({ file, rows }) => [
    file.path,
    rows.flatMap((row) => (row.sign === "gap" ? [] : row.sign + row.text)),
  ]);
  // An occurrence of no known rule could be neither reported nor withheld.
  const accept = stated.refine(
    ({ occurrences }) => occurrences.every(({ rule }) => itemNamed(items, rule)),
    `Each rule must be one of: ${items.map(({ rule }) => rule.id).join(", ")}`,
  );
  return question(
    {
      purpose: "checklist",
      system: CHECKLIST_SYSTEM,
      prompt,
      model: items[0]?.query.model,
      memo: layoutOf(pieces),
      accept,
    },
    reply,
    [rules, unnumbered, closing],
  );
}
