import { oneLine } from "../../report/findings.ts";
import { fenced } from "../../review/rules/wording.ts";
import type { Miss } from "./misses.ts";

/** A review comment as a guideline document, which the importer turns into tested rules. */
export function missDocument({ words, path, code, after }: Miss): string {
  return `# A review comment

A maintainer wrote the comment below on ${path}, and the author then changed the code. It counts as a guideline only if it would hold for other changes too. A remark on this one piece of code is plain description.

${oneLine(words)}

Bad, as it was commented on:
${fenced(code)}

Good, as it was merged:
${fenced(after)}
`;
}

/** The question of a rule that was drafted with no model. */
export function missQuestion({ words }: Miss): string {
  return `A maintainer wrote this about earlier code: "${oneLine(words)}" Does the changed code have the same fault? Answer no if the comment is about something that this code does not do.`;
}
