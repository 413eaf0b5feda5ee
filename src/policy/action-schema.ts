import * as z from "zod";
import { listOf, oneOrMore, text, variableName } from "./vocabulary.ts";

const llmQuery = z.strictObject({
  type: z.literal("llm-query"),
  prompt: text.describe("A closed question; yes means that the rule is broken"),
  choices: z.array(text).min(2).optional().describe("The possible answers, in place of yes and no"),
  flag: oneOrMore(text).optional().describe("The choices that mean that the rule is broken"),
  fields: z
    .record(variableName, text)
    .optional()
    .describe("Texts for the model to write, as NAME: DESCRIPTION; later actions use them as {{NAME}}"),
  model: text.optional().describe("A model that the operator allows, in place of the main one"),
  threshold: z.number().min(0).max(1).optional().describe("A less certain answer becomes `info`; 0.7 by default"),
});

const httpContext = z.strictObject({
  type: z.literal("http-context"),
  url: z
    .string()
    .regex(/^https?:\/\/[^/?#{}\s]+(?:[/?#]|$)/i, "must start with http:// or https:// and a host with no variable")
    .describe("Read for the questions that follow; the operator must list its host"),
  as: variableName.optional().describe("A name under which later actions can use the text"),
});

const comment = z.strictObject({
  type: z.literal("comment"),
  content: text.describe("What the finding says, with {{variables}}"),
});

const suggest = z.strictObject({
  type: z.literal("suggest"),
  replacement: z.string().describe("Replaces the matched code; may hold $CAPTURES and {{variables}}"),
});

const block = z.strictObject({ type: z.literal("block") });

export const actionSchema = z.discriminatedUnion("type", [llmQuery, httpContext, comment, suggest, block]);

export type Action = z.infer<typeof actionSchema>;
export type Query = z.infer<typeof llmQuery>;

/** The answers that mean that the rule is broken. */
export function flaggedBy(query: Query): readonly string[] {
  return query.choices ? listOf(query.flag) : ["yes"];
}
