import * as z from "zod";
import { globs, listOf, oneOrMore, text, word } from "./vocabulary.ts";

const watch = word(["added", "removed"])
  .optional()
  .describe("`added` (the default) matches the code after the change, and `removed` the code that it deletes");
const astRule = z.record(z.string(), z.unknown());

const astMatch = z.strictObject({
  type: z.literal("ast-match"),
  pattern: oneOrMore(text).optional().describe("Code with ast-grep metavariables; in a list, any one may match"),
  rule: astRule.optional().describe("A whole ast-grep rule object"),
  constraints: z
    .record(z.string(), z.union([z.string(), astRule]))
    .optional()
    .describe("For each metavariable, a regular expression or an ast-grep rule that it must satisfy"),
  utils: z.record(z.string(), astRule).optional().describe("Named ast-grep rules, for `matches`"),
  context: word(["within-function"]).optional().describe("Match only inside a function or method"),
  watch,
});

const regex = z.strictObject({
  type: z.literal("regex"),
  pattern: oneOrMore(z.string().min(1).max(4000)).describe("RE2 syntax, matched against each changed line"),
  "ignore-case": z.boolean().optional().describe("The same as starting the pattern with (?i)"),
  multiline: z.boolean().optional().describe("Let a match span lines; implied by \\n or (?s) in the pattern"),
  watch,
});

const path = z.strictObject({
  type: z.literal("path"),
  pattern: globs.optional().describe("The files that match; by default, all in the rule's scope"),
  on: oneOrMore(word(["added", "changed", "removed"]))
    .optional()
    .describe("What must happen to the file; by default, any of these"),
  without: globs.optional().describe("Match only if the change touches none of these files"),
});

const metric = z.strictObject({
  type: z.literal("metric"),
  metric: word(["function-length", "parameters", "nesting", "file-length", "changed-lines", "changed-files"]).describe(
    "What to measure",
  ),
  max: z.int().min(0).describe("The greatest value that is allowed"),
});

const secret = z.strictObject({
  type: z.literal("secret"),
  find: word(["values", "files"])
    .optional()
    .describe("`values` (the default) finds credentials in text, and `files` finds .env and key files by name"),
});

export const triggerSchema = z.discriminatedUnion("type", [astMatch, regex, path, metric, secret]);

export type Trigger = z.infer<typeof triggerSchema>;
export type TriggerOf<Type extends Trigger["type"]> = Extract<Trigger, { type: Type }>;

function groupsOf(pattern: string): string[] {
  const opening = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|(\((?!\?)|\(\?P?<(\w+)>)/gs;
  const groups = [...pattern.matchAll(opening)].filter((found) => found[1]);
  return groups.flatMap(([, , name], index) => [String(index + 1), ...(name ? [name] : [])]);
}

/** The variables that a trigger gives to its rule's actions. */
export function capturesOf(trigger: Trigger): string[] {
  switch (trigger.type) {
    case "ast-match": {
      const written = JSON.stringify([trigger.pattern, trigger.rule, trigger.constraints, trigger.utils]);
      return [...new Set([...written.matchAll(/\$([A-Z][A-Z0-9_]*)/g)].map(([, name]) => name as string))];
    }
    case "regex":
      return listOf(trigger.pattern).flatMap(groupsOf);
    case "metric":
      return ["value", "max"];
    case "secret":
      return ["kind"];
    case "path":
      return [];
  }
}
