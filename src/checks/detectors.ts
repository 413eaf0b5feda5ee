import type { FileChange } from "../core/change.ts";
import type { Rule } from "../policy/rule.ts";
import type { Trigger, TriggerOf } from "../policy/trigger-schema.ts";
import type { Detector } from "./match.ts";
import { astDetector } from "./triggers/ast-match.ts";
import { metricDetector } from "./triggers/metric.ts";
import { pathDetector } from "./triggers/path.ts";
import { regexDetector } from "./triggers/regex.ts";
import { secretDetector } from "./triggers/secret.ts";

const TRIGGERS: { readonly [Type in Trigger["type"]]: (trigger: TriggerOf<Type>, rule: Rule) => Detector } = {
  "ast-match": astDetector,
  regex: regexDetector,
  path: pathDetector,
  metric: metricDetector,
  secret: secretDetector,
};

const compiled = new WeakMap<Rule, readonly Detector[]>();

/** One for each of the rule's triggers, made when first needed. */
export function detectorsOf(rule: Rule): readonly Detector[] {
  return compiled.getOrInsertComputed(rule, () =>
    rule.triggers.map((trigger) => TRIGGERS[trigger.type](trigger as never, rule)),
  );
}

/** Rejects with file, line and cause if a pattern of the rule is unusable for `files` or, without them, anywhere in scope. */
export async function checkPatterns(rule: Rule, files: readonly FileChange[] | null = null): Promise<void> {
  for (const [index, detector] of detectorsOf(rule).entries()) {
    const fault = await detector.fault?.(files);
    if (!fault) continue;
    throw await rule.error({
      ...fault,
      keys: ["triggers", index, ...fault.keys],
      cause: `rule ${rule.id}: ${fault.cause}`,
    });
  }
}
