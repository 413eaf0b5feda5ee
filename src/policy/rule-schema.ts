import * as z from "zod";
import { CATEGORIES } from "../core/priority.ts";
import { actionSchema } from "./action-schema.ts";
import { triggerSchema } from "./trigger-schema.ts";
import { globs, oneOrMore, PRIORITY_NAMES, text, word } from "./vocabulary.ts";

const example = z.union([
  z.string(),
  z.strictObject({
    code: z.string().optional().describe("The file after the change; leave it out to remove the file"),
    before: z.string().optional().describe("The file before the change; leave it out to add the file"),
    path: text.optional().describe("The file's path; by default, one in the rule's scope"),
    alongside: z.array(text).optional().describe("Other paths that the same change touches"),
  }),
]);

export const ruleSchema = z.strictObject({
  id: z
    .string()
    .max(100)
    .regex(/^[^\s:,]+$/, "must be one word, with no space, colon or comma")
    .describe("Unique; names the rule in reports and in `plumbline-ignore` comments"),
  name: text.optional().describe("The finding's title; by default, the id"),
  description: z.string().optional().describe("Why the rule exists"),
  priority: word(PRIORITY_NAMES).optional().describe("P1 by default; L0 means P0, L1 means P1 and L2 means info"),
  category: word(CATEGORIES).optional().describe("`maintainability` by default"),
  mode: word(["enforce", "shadow"]).optional().describe("`shadow` is recorded and counted, never posted or blocking"),
  scope: globs.optional().describe("The files that the rule covers; by default, all"),
  languages: oneOrMore(text).optional().describe("Narrows the scope to files in these languages"),
  suppressible: z.boolean().optional().describe("Whether a change may lift the rule's block with its own comment"),
  source: z
    .union([text, z.strictObject({ sentence: text, path: text.optional(), line: z.int().min(1).optional() })])
    .optional()
    .describe("The guideline sentence that the rule came from"),
  triggers: z
    .array(triggerSchema)
    .optional()
    .describe("Any one may match; with none, the rule is a checklist question"),
  actions: z.array(actionSchema).optional().describe("Run in order on each match"),
  examples: z
    .strictObject({ flagged: z.array(example).optional(), allowed: z.array(example).optional() })
    .optional()
    .describe("Code that the rule must flag, and code that it must allow"),
});

/** A rule as its author wrote it, with no defaults filled in. */
export type WrittenRule = z.infer<typeof ruleSchema>;
