import type { Action, Query } from "./action-schema.ts";
import type { Fault } from "./fault.ts";
import { unknownLanguage } from "./languages.ts";
import type { WrittenRule } from "./rule-schema.ts";
import { didYouMean } from "./spelling.ts";
import type { Trigger } from "./trigger-schema.ts";
import { capturesOf } from "./trigger-schema.ts";
import { RESERVED_FIELDS, unknownVariable } from "./variables.ts";
import { listOf, priorityOf } from "./vocabulary.ts";

function fault(keys: Fault["keys"], cause: string, advice: string): Fault {
  return { keys, cause, advice };
}

function triggerFault(trigger: Trigger): Fault | null {
  if ("pattern" in trigger && listOf(trigger.pattern).length === 0) {
    return fault(["pattern"], "the list of patterns is empty", "Give at least one.");
  }
  if (trigger.type !== "ast-match") return null;
  if ((trigger.pattern === undefined) === (trigger.rule === undefined)) {
    return fault([], "an ast-match trigger takes either `pattern` or `rule`", "Give one of the two.");
  }
  if (!trigger.constraints) return null;
  const captures = capturesOf(trigger);
  const stray = Object.keys(trigger.constraints).find((name) => !captures.includes(name.replace(/^\$+/, "")));
  return stray
    ? fault(["constraints", stray], `the pattern has no metavariable ${stray}`, didYouMean(stray, captures))
    : null;
}

function queryFault({ choices, flag, fields = {} }: Query): Fault | null {
  const flagged = listOf(flag);
  if ((choices === undefined) !== (flagged.length === 0)) {
    return fault([], "`choices` and `flag` go together", "List the answers in `choices`, and the bad ones in `flag`.");
  }
  const stray = flagged.find((choice) => !choices?.includes(choice));
  if (stray) return fault(["flag"], `"${stray}" is not one of the choices`, didYouMean(stray, choices ?? []));
  const taken = Object.keys(fields).find((name) => RESERVED_FIELDS.includes(name));
  return taken ? fault(["fields", taken], `{{${taken}}} already has a meaning`, "Give the field another name.") : null;
}

function actionFault(action: Action, index: number, rule: WrittenRule): Fault | null {
  if (action.type === "llm-query") return queryFault(action);
  if (action.type === "block" && rule.priority && priorityOf(rule.priority) === "info") {
    return fault([], "an `info` (L2) rule cannot block", "Raise the rule's priority, or remove `block`.");
  }
  if (
    action.type === "suggest" &&
    rule.triggers?.some((each) => !("pattern" in each || "rule" in each) || each.type === "path")
  ) {
    return fault([], "`suggest` needs matched code to replace", "Use it with ast-match or regex triggers.");
  }
  if (action.type === "suggest" && rule.triggers?.some((each) => "watch" in each && each.watch === "removed")) {
    return fault([], "`suggest` cannot replace removed code", "Say what to do in a `comment`.");
  }
  if (action.type === "http-context" && !action.as && !rule.actions?.slice(index).some(isQuery)) {
    return fault([], "nothing uses what `http-context` reads", "Put an llm-query after it, or name it with `as`.");
  }
  return null;
}

function isQuery(action: Action): boolean {
  return action.type === "llm-query";
}

function firstFault<Item>(
  key: string,
  items: readonly Item[],
  find: (item: Item, index: number) => Fault | null,
): Fault | null {
  for (const [index, item] of items.entries()) {
    const found = find(item, index);
    if (found) return { ...found, keys: [key, index, ...found.keys] };
  }
  return null;
}

/** What the schema cannot see: parts of a rule that do not fit together. Patterns are checked when they are needed. */
export function ruleFault(rule: WrittenRule): Fault | null {
  const { triggers = [], actions = [] } = rule;
  if (triggers.length === 0 && !actions.some(isQuery)) {
    return fault(
      [],
      `rule ${rule.id} can never fire`,
      "Give it a trigger, or an llm-query action to make it a checklist question.",
    );
  }
  return (
    unknownLanguage(listOf(rule.languages)) ??
    firstFault("triggers", triggers, triggerFault) ??
    firstFault("actions", actions, (action, index) => actionFault(action, index, rule)) ??
    unknownVariable(rule)
  );
}
