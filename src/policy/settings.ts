import * as z from "zod";
import { linterSettings } from "./linter-settings.ts";
import { globs, listOf, oneOrMore, PRIORITY_NAMES, text, word } from "./vocabulary.ts";

const language = z
  .string()
  .regex(
    /^[a-zA-Z]{2,3}([-_][a-zA-Z]{4})?([-_]([a-zA-Z]{2}|\d{3}))?$/,
    "must be a language tag, such as en, zh-TW or pt-BR",
  );
const instruction = z.union([text, z.strictObject({ text, scope: globs.optional() })]);
const fixer = z.strictObject({ scope: globs.optional(), instructions: text });
const override = word(["off", "on", "shadow", ...PRIORITY_NAMES]);

export const settingsSchema = z.strictObject({
  language: language.optional().describe("The language of findings, such as en, zh or ja"),
  exclude: globs.optional().describe("Files kept from the model and from rules that do not block"),
  checks: oneOrMore(text).optional().describe("Commands that a fix must pass"),
  instructions: oneOrMore(instruction).optional().describe("Free text for the reviewer, each with an optional scope"),
  guidelines: z
    .union([z.literal(false), text, z.array(text)])
    .optional()
    .describe("More guideline files to read, or false to read none"),
  linters: linterSettings.optional().describe("Commands whose findings on changed lines join the review"),
  fixers: z.array(fixer).optional().describe("Instructions for the agent that fixes the files in a scope"),
  "max-inline": z.int().min(0).optional().describe("The most findings to post as inline comments; 10 by default"),
  packs: oneOrMore(text).optional().describe("Packs of built-in rules to switch on"),
  "built-in": z
    .record(z.string(), override)
    .optional()
    .describe("For a built-in rule's id: off, on, shadow or a priority"),
});

export type WrittenSettings = z.infer<typeof settingsSchema>;
export type Override = z.infer<typeof override>;

/** An empty scope covers every file. Test a path with `scopeOf`. */
export interface Settings {
  readonly language: string;
  readonly exclude: readonly string[];
  readonly checks: readonly string[];
  readonly instructions: readonly { readonly text: string; readonly scope: readonly string[] }[];
  readonly guidelines: readonly string[] | false;
  readonly linters: NonNullable<WrittenSettings["linters"]>;
  readonly fixers: readonly { readonly instructions: string; readonly scope: readonly string[] }[];
  readonly maxInline: number;
}

/** Lists are joined. Of single values, the last one wins. */
export function mergeSettings(layers: readonly WrittenSettings[]): Settings {
  const last = <Key extends keyof WrittenSettings>(key: Key): WrittenSettings[Key] | undefined =>
    layers.findLast((layer) => layer[key] !== undefined)?.[key];
  return {
    language: last("language")?.replaceAll("_", "-") ?? "en",
    exclude: layers.flatMap((layer) => listOf(layer.exclude)),
    checks: layers.flatMap((layer) => listOf(layer.checks)),
    instructions: layers
      .flatMap((layer) => listOf(layer.instructions))
      .map((each) => (typeof each === "string" ? { text: each, scope: [] } : { ...each, scope: listOf(each.scope) })),
    guidelines: last("guidelines") === false ? false : layers.flatMap((layer) => listOf(layer.guidelines || [])),
    linters: layers.flatMap((layer) => layer.linters ?? []),
    fixers: layers.flatMap((layer) => layer.fixers ?? []).map((each) => ({ ...each, scope: listOf(each.scope) })),
    maxInline: last("max-inline") ?? 10,
  };
}
