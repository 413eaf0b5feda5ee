import { createMasker } from "../checks/secrets/masker.ts";
import { digest } from "../core/digest.ts";
import type { Policy } from "../policy/policy.ts";
import type { Rule } from "../policy/rule.ts";
import { scopeOf } from "../policy/scope.ts";
import { languageLine } from "../review/prompts/language.ts";
import { fenced } from "../review/rules/wording.ts";
import { layoutOf, type Reference, reachOf } from "./skill-layout.ts";
import { type RuleCard, ruleCardOf } from "./skill-rules.ts";
import { CHECK_SCRIPT, skillText } from "./skill-text.ts";

export interface Skill {
  /** Names the content, so it changes exactly when the skill does. */
  readonly version: string;
  /** By path from the skill's folder. */
  readonly files: ReadonlyMap<string, string>;
  /** The files in references/ that a change to these paths calls for. */
  referencesFor(paths: readonly string[]): string[];
}

const HEADINGS = { P0: "P0: must fix", P1: "P1: should fix", P2: "P2: optional" } as const;
const INSTRUCTIONS = "references/instructions.md";

function marksOf({ blocks, mechanical }: RuleCard): string {
  return `${blocks ? " (blocks)" : ""}${mechanical ? " (script)" : ""}`;
}

function lineOf(card: RuleCard): string {
  const reach = reachOf(card);
  const named = card.mechanical || card.name === card.id ? "" : `${card.name.replace(/[.。]$/, "")}. `;
  // The script gives a mechanical rule's advice, with its variables filled in.
  const advice = !card.mechanical && card.advice;
  const notes = [card.why && `Why: ${card.why}`, advice && `Advice: ${advice}`, reach && `Scope: ${reach}.`];
  return [`- \`${card.id}\`${marksOf(card)}: ${named}${card.question}`, ...notes.filter(Boolean)].join(" ");
}

function rulesSection(cards: readonly RuleCard[]): string {
  const sections = Object.entries(HEADINGS).map(([priority, heading]) => {
    const lines = cards.filter((card) => card.priority === priority).map(lineOf);
    return `### ${heading}\n\n${lines.join("\n") || "None here. The references may have some."}`;
  });
  return sections.join("\n\n");
}

function referenceText({ when }: Reference, cards: readonly RuleCard[]): string {
  const sections = cards.map((card) =>
    [
      `## ${card.priority}: ${card.name}`,
      lineOf(card),
      ...(card.breaks ? [`This breaks it:\n\n${fenced(card.breaks)}`] : []),
      ...(card.keeps ? [`This keeps it:\n\n${fenced(card.keeps)}`] : []),
    ].join("\n\n"),
  );
  const lead = "Yes to a rule's question means that it is broken. An `info` rule is knowledge to pass on.";
  return `${[`# Rules for ${when}`, lead, ...sections].join("\n\n")}\n`;
}

function instructionsText({ settings }: Policy): string {
  const sections = settings.instructions.map(
    ({ text, scope }) => `## For ${reachOf({ scope, languages: [] }) || "any file"}\n\n${text.trim()}`,
  );
  return `${["# The team's instructions to its reviewer", "Cite these as guidelines.", ...sections].join("\n\n")}\n`;
}

/** The same policy gives the same bytes, on any machine and any day. */
export async function buildSkill(policy: Policy): Promise<Skill> {
  const mask = createMasker(null, {}).text;
  const cardsOf = (rules: readonly Rule[]): Promise<RuleCard[]> =>
    Promise.all(rules.map((rule) => ruleCardOf(rule, mask)));
  const { frequent, references } = layoutOf(policy);
  const { instructions, language } = policy.settings;
  // A checkout that gives the script CRLF endings would break it.
  const files = new Map([
    [".gitattributes", "* text eol=lf\n"],
    ["scripts/check.sh", CHECK_SCRIPT],
  ]);
  for (const reference of references)
    files.set(reference.path, referenceText(reference, await cardsOf(reference.rules)));
  if (instructions.length > 0) files.set(INSTRUCTIONS, await mask(instructionsText(policy)));
  const listed = [...references, ...(instructions.length > 0 ? [{ path: INSTRUCTIONS, when: "their scope" }] : [])];
  const links = listed.map(({ path, when }) => `- [${path}](${path}): ${when}`).join("\n");
  const parts = {
    rules: rulesSection(await cardsOf(frequent)),
    references: links ? `Read one only when the change touches its paths.\n\n${links}` : "There are none.",
    language: languageLine(language, "titles, evidence and advice"),
  };
  const version = digest([skillText({ ...parts, version: "" }), [...files]], 12);
  files.set("SKILL.md", skillText({ ...parts, version }));
  return {
    version,
    files,
    referencesFor: (paths) => [
      ...references
        .filter(({ rules }) => rules.some((rule) => paths.some((path) => rule.covers(path))))
        .map(({ path }) => path),
      ...(instructions.some(({ scope }) => paths.some(scopeOf(scope))) ? [INSTRUCTIONS] : []),
    ],
  };
}
