import * as z from "zod";
import { estimateTokens } from "../../core/tokens.ts";
import type { Query } from "../../policy/action-schema.ts";
import type { Rule } from "../../policy/rule.ts";
import { variablesUsedBy } from "../../policy/variables.ts";
import type { Reference } from "./references.ts";

/** Models give a chance as a number, a string or a percentage. */
export const statedConfidence = z.coerce
  .number()
  .min(0)
  .max(100)
  .transform((value) => (value > 1 ? value / 100 : value));

export function choicesOf(query: Query): readonly string[] {
  return query.choices ?? ["yes", "no"];
}

/** The choice that a model means, whatever its letter case. */
export function choiceIn(query: Query, answer: unknown): string | undefined {
  const said = (typeof answer === "boolean" ? (answer ? "yes" : "no") : String(answer)).trim();
  const choices = choicesOf(query);
  return choices.find((each) => each === said) ?? choices.find((each) => each.toLowerCase() === said.toLowerCase());
}

/** The texts that the model is to write, by name. `{{suggestion}}` needs no declaring. */
export function fieldsOf(rule: Rule, query: Query): Readonly<Record<string, string>> {
  const declared = rule.actions.some((each) => each.type === "llm-query" && each.fields?.suggestion !== undefined);
  if (declared || !variablesUsedBy(rule.actions).includes("suggestion")) return query.fields ?? {};
  const asCode = variablesUsedBy(rule.actions.filter(({ type }) => type === "suggest")).includes("suggestion");
  const suggestion = asCode
    ? "the code that should replace the matched code, and nothing else"
    : "how to mend it, briefly";
  return { ...query.fields, suggestion };
}

export function clipped(text: string, maxTokens: number): string {
  const tokens = estimateTokens(text);
  return tokens <= maxTokens ? text : `${text.slice(0, Math.floor((text.length * maxTokens) / tokens))}…`;
}

/** Sets data off from instructions, with a fence that nothing in the data can close. */
export function fenced(text: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${fence}\n${text}\n${fence}`;
}

export function printReferences(references: readonly Reference[], maxTokens: number): string[] {
  return references.map((reference) =>
    reference.failure === undefined
      ? `Reference text:\n${fenced(clipped(reference.text, maxTokens / references.length))}`
      : "The rule's reference text could not be read. Call the rule broken only if the code alone shows it.",
  );
}
