import type { Action } from "./action-schema.ts";
import type { Fault } from "./fault.ts";
import type { WrittenRule } from "./rule-schema.ts";
import { didYouMean } from "./spelling.ts";
import { variablesIn } from "./template.ts";
import { capturesOf } from "./trigger-schema.ts";

const OF_EVERY_MATCH = ["rule", "path", "line", "symbol", "match"];
const OF_EVERY_ANSWER = ["answer", "reason", "suggestion"];
export const RESERVED_FIELDS = [...OF_EVERY_MATCH, "answer", "reason", "confidence", "quote"];

function templateOf(action: Action): readonly [key: string, template: string] {
  switch (action.type) {
    case "llm-query":
      return ["prompt", action.prompt];
    case "http-context":
      return ["url", action.url];
    case "comment":
      return ["content", action.content];
    case "suggest":
      return ["replacement", action.replacement];
    case "block":
      return ["type", ""];
  }
}

export function variablesUsedBy(actions: readonly Action[]): string[] {
  return actions.flatMap((action) => variablesIn(templateOf(action)[1]));
}

/** The first variable that an action uses before anything gives it a value. */
export function unknownVariable({ triggers = [], actions = [] }: WrittenRule): Fault | null {
  const given: string[] = [];
  for (const [index, action] of actions.entries()) {
    const [key, template] = templateOf(action);
    for (const name of variablesIn(template)) {
      // A checklist question is asked before there is a match to speak of.
      const matched = triggers.length > 0 || given.includes("answer");
      const known = [...(matched ? OF_EVERY_MATCH : ["rule"]), ...given, ...triggers.flatMap(capturesOf)];
      if (known.includes(name)) continue;
      const advice = `${didYouMean(name, [...new Set(known)])} To keep the braces as text, write \\{{${name}}}.`;
      return { keys: ["actions", index, key], cause: `unknown variable {{${name}}}`, advice };
    }
    if (action.type === "llm-query") given.push(...OF_EVERY_ANSWER, ...Object.keys(action.fields ?? {}));
    if (action.type === "http-context" && action.as) given.push(action.as);
  }
  return null;
}
