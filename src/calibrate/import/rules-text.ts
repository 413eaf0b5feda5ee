import { Document, isMap, isScalar, isSeq, visit } from "yaml";
import type { Rule } from "../../policy/rule.ts";
import { printable } from "../../report/terminal.ts";
import type { Conversion, Omission } from "./conversion.ts";

/** Gives each rule an id that neither `taken` nor an earlier rule has. */
export function withFreeIds(rules: readonly Rule[], taken: readonly Rule[]): Rule[] {
  const used = new Set(taken.map(({ id }) => id));
  return rules.map((rule) => {
    let { id } = rule;
    for (let number = 2; used.has(id); number++) id = `${rule.id}-${number}`;
    used.add(id);
    return { ...rule, id, written: { ...rule.written, id } };
  });
}

function comments(lines: readonly string[]): string {
  return lines.map((line) => `# ${printable(line.replace(/\s+/g, " "))}\n`).join("");
}

function omissions(title: string, list: readonly Omission[]): string {
  const lines = list.flatMap(({ path, line, sentence, reason }) => [`${path}:${line}: ${sentence}`, `-> ${reason}`]);
  return list.length > 0 ? `\n${comments([title, ...lines])}` : "";
}

/** A rules file that reads as if written by hand, with what has no rule listed in comments. */
export function rulesText({ rules, dropped, unexpressed }: Conversion, sources: readonly string[]): string {
  const document = new Document({ rules: rules.map(({ written }) => written) }, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }) {
      const name = isScalar(key) ? String(key.value) : "";
      if (!isSeq(value)) return;
      if (name === "scope" || name === "languages") value.flow = true;
      for (const item of name === "rules" ? value.items.slice(1) : []) if (isMap(item)) item.spaceBefore = true;
    },
  });
  const header = comments([
    `Written by a model from ${sources.join(", ")}, with \`plumbline rules import\`.`,
    "Each rule starts in shadow mode. Once you trust one, change its mode to `enforce`.",
  ]);
  return [
    header,
    document.toString({ lineWidth: 120, singleQuote: true, flowCollectionPadding: false }),
    omissions("Dropped, because their rules failed their tests:", dropped),
    omissions("Not expressed as rules:", unexpressed),
  ].join("");
}
