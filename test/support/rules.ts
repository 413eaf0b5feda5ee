import { expect } from "vitest";
import { checkPatterns } from "../../src/checks/detectors.ts";
import { explainRule } from "../../src/checks/matching.ts";
import { languagesInScope } from "../../src/policy/languages.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { fileChange } from "./records.ts";

/** The text of a rules file. JSON is YAML. */
export const rulesText = (rules, settings = {}) =>
  JSON.stringify({ settings, rules: rules.map((rule, index) => ({ id: `r${index + 1}`, ...rule })) }, null, 1);

export const ruleOf = async (rule) => (await policyFromText(rulesText([rule]))).rules[0];

/** A token that secret scanners know, made here so that no file holds one. */
export const TOKEN = ["ghp", "Zq8Lm3Xv7Rt2Kw9Bn4Hy6Dc1Fs5Jg0Pa8UeT"].join("_");

function pathFor(rule) {
  const extension = (rule.languages[0] ?? languagesInScope(rule.scope)[0])?.extensions[0];
  const folder = /^[^*!{]*\//.exec(rule.scope[0] ?? "")?.[0] ?? "";
  return `${folder}example.${extension}`;
}

/** Asserts that a rule's triggers match each flagged example and no allowed one. */
export async function expectExamplesHold(rule) {
  await checkPatterns(rule);
  for (const kind of ["flagged", "allowed"]) {
    for (const { path, before, after, alongside } of rule.examples[kind]) {
      const file = fileChange(path ?? pathFor(rule), before, after);
      const { matches, reason } = await explainRule(rule, file, [
        file,
        ...alongside.map((each) => fileChange(each, null, "x")),
      ]);
      expect(matches.length > 0, `${rule.id}, ${kind}: ${after} (${reason})`).toBe(kind === "flagged");
    }
  }
}
