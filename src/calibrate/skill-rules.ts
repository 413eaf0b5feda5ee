import * as z from "zod";
import { CATEGORIES, PRIORITIES } from "../core/priority.ts";
import { flaggedBy, type Query } from "../policy/action-schema.ts";
import type { Rule } from "../policy/rule.ts";
import { fill, variablesIn } from "../policy/template.ts";
import { oneLine } from "../report/findings.ts";

export const ruleCardSchema = z.object({
  id: z.string(),
  name: z.string(),
  priority: z.enum(PRIORITIES),
  category: z.enum(CATEGORIES),
  blocks: z.boolean(),
  scope: z.array(z.string()).describe("Globs; empty for every file"),
  languages: z.array(z.string()).describe("Empty for every language"),
  mechanical: z.boolean().describe("True when Plumbline checks it with no model"),
  triggers: z.array(z.string()).describe("What it matches, each as JSON"),
  question: z.string().describe("Yes means that the rule is broken"),
  why: z.string(),
  advice: z.string(),
  breaks: z.string().nullable().describe("An example that breaks the rule"),
  keeps: z.string().nullable().describe("An example that keeps it"),
});

/** A rule as an agent is told it. */
export type RuleCard = Readonly<z.infer<typeof ruleCardSchema>>;

/** Outside a match a variable has no value, so its name stands for it. */
function unfilled(template: string): string {
  return oneLine(fill(template, new Map(variablesIn(template).map((name) => [name, `<${name}>`]))));
}

function questionOf(query: Query): string {
  const prompt = unfilled(query.prompt);
  return query.choices ? `${prompt} (Broken if the answer is ${flaggedBy(query).join(" or ")}.)` : prompt;
}

export async function ruleCardOf(rule: Rule, mask: (text: string) => Promise<string>): Promise<RuleCard> {
  const { id, priority, category, blocks, actions, examples } = rule;
  const queries = actions.filter((action) => action.type === "llm-query");
  const advice = actions.flatMap((action) => (action.type === "comment" ? [unfilled(action.content)] : []));
  const [breaks, keeps] = [examples.flagged, examples.allowed].map((some) => some.find(({ after }) => after)?.after);
  // A name may state the rule or its breach, so the question must read well with either.
  const question = queries.map(questionOf).join(" And: ") || `Does the change fall under "${oneLine(rule.name)}"?`;
  return {
    id,
    name: await mask(oneLine(rule.name)),
    priority,
    category,
    blocks,
    scope: [...rule.scope],
    languages: rule.languages.map(({ name }) => name),
    mechanical: queries.length === 0,
    triggers: await Promise.all(rule.triggers.map((trigger) => mask(JSON.stringify(trigger)))),
    question: await mask(question),
    why: await mask(oneLine(rule.description)),
    advice: await mask(advice.join(" ")),
    breaks: breaks ? await mask(breaks.trimEnd()) : null,
    keeps: keeps ? await mask(keeps.trimEnd()) : null,
  };
}
