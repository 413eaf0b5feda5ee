import * as z from "zod";
import { PlumblineError } from "../../core/error.ts";
import { CATEGORIES } from "../../core/priority.ts";
import type { WrittenRule } from "../../policy/rule-schema.ts";
import { parseYaml } from "../../policy/yaml-document.ts";

const example = z.object({ path: z.string(), before: z.string(), code: z.string() });
const trigger = z.object({
  type: z.enum(["ast-match", "regex", "path", "metric"]),
  patterns: z.array(z.string()),
  options: z.string(),
});
const skip = z.object({ quote: z.string(), reason: z.string() });

/** Flat, with no union and nothing optional, since every provider's strict mode takes that. */
const proposal = z.object({
  quote: z.string(),
  id: z.string(),
  name: z.string(),
  description: z.string(),
  priority: z.enum(["P0", "P1", "P2"]),
  category: z.enum(CATEGORIES),
  scope: z.array(z.string()),
  languages: z.array(z.string()),
  triggers: z.array(trigger),
  question: z.string(),
  flagged: z.array(example),
  allowed: z.array(example),
});

export const proposalsReply = z.object({ rules: z.array(proposal), skipped: z.array(skip) });

const text = z.string().catch("");
const texts = z.union([z.array(z.string()), z.string().transform((one) => (one ? [one] : []))]).nullish();
const examples = z.array(z.object({ path: text, before: text, code: z.string() })).catch([]);

/** One rule's slip must not cost a whole reply: testing finds it, and says what to mend. */
export const proposalsAccepted = z.object({
  rules: z.array(
    z.object({
      ...{ quote: text, id: text, name: text, description: text, priority: text, category: text },
      scope: texts,
      languages: texts,
      triggers: z.array(z.object({ type: text, patterns: texts, options: z.string().nullish() })).nullish(),
      question: z.string().nullish(),
      flagged: examples,
      allowed: examples,
    }),
  ),
  skipped: z.array(z.object({ quote: text, reason: text })).catch([]),
});

export type Proposals = z.infer<typeof proposalsAccepted>;
export type Proposal = Proposals["rules"][number];

function oneOrList(items: readonly string[] | null | undefined): string | string[] | undefined {
  return items && items.length > 1 ? [...items] : items?.[0];
}

export function slugOf(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, 60);
}

async function triggerOf({ type, patterns, options }: NonNullable<Proposal["triggers"]>[number]): Promise<unknown> {
  const { value } = await parseYaml("options", options ?? "");
  if (typeof (value ?? {}) !== "object" || Array.isArray(value)) {
    throw new PlumblineError("a trigger's options are not a mapping", "Write them as {key: value}.");
  }
  return { type: type.toLowerCase(), pattern: oneOrList(patterns), ...(value as object) };
}

/** The rule as a user would write it, not yet checked against the schema. */
export async function writtenFrom(proposal: Proposal, source: WrittenRule["source"]): Promise<unknown> {
  const { name, description, priority, category, question } = proposal;
  const examplesOf = (list: Proposal["flagged"]): unknown[] =>
    list.map(({ path, before, code }) => ({ path: path || undefined, before: before || undefined, code }));
  const triggers = await Promise.all((proposal.triggers ?? []).map(triggerOf));
  // Braces in a question are the document's own text, such as a template's.
  const prompt = question?.trim().replaceAll(/\{\{(?=\s*\$*\w+\s*\}\})/g, "\\{{");
  return {
    id: slugOf(proposal.id) || "rule",
    name: name || undefined,
    description: description || undefined,
    priority,
    category: category || undefined,
    mode: "shadow",
    scope: oneOrList(proposal.scope),
    languages: oneOrList(proposal.languages),
    source,
    triggers: triggers.length > 0 ? triggers : undefined,
    actions: prompt ? [{ type: "llm-query", prompt }] : undefined,
    examples: { flagged: examplesOf(proposal.flagged), allowed: examplesOf(proposal.allowed) },
  };
}
