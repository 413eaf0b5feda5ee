import type { RulesOptions } from "../../app/rules.ts";
import type { RuleSummary } from "../../calibrate/catalogue.ts";
import { counted } from "../../report/coverage.ts";
import type { Define } from "../program.ts";
import { type FormatFlag, placeOf, printResult, table } from "../results.ts";

export function ruleTable(rules: readonly RuleSummary[]): string[] {
  const rows = rules.map(({ id, priority, mode, blocks, kind, scope, languages, builtIn, pack, place }) => [
    id,
    priority,
    mode === "enforce" && blocks ? "block" : mode,
    kind,
    scope.join(" ") || languages.join(" ") || "every file",
    builtIn ? (pack ? `pack ${pack}` : "built in") : placeOf(place),
  ]);
  const shortened = rows.map((row) =>
    row.map((cell, column) => (column === 4 && cell.length > 40 ? `${cell.slice(0, 39)}…` : cell)),
  );
  return table([["RULE", "PRIORITY", "MODE", "KIND", "SCOPE", "FROM"], ...shortened]);
}

export const defineList: Define = (command, terminal) => {
  command
    .description("List the rules that are on")
    .option("--all", "also the built-in rules that are off")
    .addHelpText("after", "\nExamples:\n  plumbline rules list --all")
    .action(async (flags: RulesOptions & FormatFlag & { readonly all?: boolean }) => {
      const rules = await (await import("../../app/rules.ts")).listRules(flags, terminal.host);
      const own = rules.filter(({ builtIn }) => !builtIn).length;
      const tally = `${counted(own, "team rule")} and ${counted(rules.length - own, "built-in rule")}.`;
      printResult({ rules }, [...ruleTable(rules), "", tally], flags, terminal);
    });
};
