import type { Hit } from "../../checks/matching.ts";
import type { Masker } from "../../checks/secrets/masker.ts";
import { sideLines } from "../../checks/side-text.ts";
import { MASK } from "../../core/mask.ts";
import { variablesUsedBy } from "../../policy/variables.ts";
import { parseSide } from "../../syntax/parse.ts";
import { symbolAt } from "../../syntax/symbols.ts";

/** The values of a match's template variables, masked. A file is parsed or masked only if the rule needs that. */
export async function variablesOf({ rule, match }: Hit, masker: Masker): Promise<Map<string, string>> {
  const { file, side, range, text, captures, facts } = match;
  const variables = new Map(
    Object.entries({ rule: rule.id, path: file?.path ?? "", line: `${range?.line ?? ""}`, ...facts }),
  );
  if (!file || !range) return variables.set("symbol", file?.path ?? "");

  const used = variablesUsedBy(rule.actions);
  if (used.includes("symbol")) {
    const source = await parseSide(file, side);
    variables.set("symbol", await masker.text((source && symbolAt(source, range.line)?.name) ?? file.path));
  }
  const asksOrRewrites = rule.actions.some(({ type }) => type === "llm-query" || type === "suggest");
  if (asksOrRewrites || used.some((name) => name === "match" || Object.hasOwn(captures, name))) {
    const [raw, masked] = [file, await masker.file(file)].map((each) =>
      sideLines(each, side)
        .slice(range.line - 1, range.endLine)
        .join("\n"),
    ) as [string, string];
    // A capture may be a mere part of a secret, which no scan of the capture alone would know.
    const safe = (value: string): boolean => raw === masked || masked.includes(value);
    for (const [name, value] of Object.entries(captures)) variables.set(name, safe(value) ? value : MASK);
    variables.set("match", text !== "" && safe(text) ? text : masked.trim());
  }
  return variables;
}
