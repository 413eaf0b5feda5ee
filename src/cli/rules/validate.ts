import type { RulesOptions } from "../../app/rules.ts";
import type { Demands, Problem } from "../../calibrate/validation.ts";
import { counted } from "../../report/coverage.ts";
import type { Define } from "../program.ts";
import { type FormatFlag, printResult, table } from "../results.ts";
import { count } from "../values.ts";

interface Flags extends RulesOptions, Demands, FormatFlag {
  readonly strict?: boolean;
}

const HELP = `
Exit codes: 0 valid, 2 not valid.

Examples:
  plumbline rules validate
  plumbline rules validate --require http-through-gateway,builtin/secret --strict`;

function ids(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

function problemLines(label: string, problems: readonly Problem[]): string[] {
  return problems.flatMap(({ message, advice }) => [
    `${label}: ${message}`,
    `${"help".padStart(label.length)}: ${advice}`,
  ]);
}

export const defineValidate: Define = (command, terminal) => {
  command
    .description("Check the rules file, its includes and every pattern")
    .argument("[file]", "the same as --rules")
    .option("--max-files <n>", "fail if a rule's scope covers more of the repository's files", count)
    .option("--require <ids>", "fail unless these rules are present and enforced (repeatable)", ids)
    .option("--strict", "fail on warnings too")
    .addHelpText("after", HELP)
    .action(async (file: string | undefined, flags: Flags) => {
      const { validateRules } = await import("../../app/rules.ts");
      const result = await validateRules({ ...flags, rules: file ?? flags.rules }, terminal.host);
      const { files, rules, errors, warnings } = result;
      const valid = errors.length + (flags.strict ? warnings.length : 0) === 0;
      const problems = [...problemLines("error", errors), ...problemLines("warning", warnings)];
      const tally = `${counted(errors.length, "error")}, ${counted(warnings.length, "warning")}`;
      const read = files.length > 0 ? `${counted(rules, "rule")} in ${counted(files.length, "file")}, ` : "";
      const lines = [
        ...table(files.map((each) => [each.path, counted(each.rules, "rule")])),
        ...problems,
        `${valid ? "Valid" : "Not valid"}: ${read}${tally}.`,
      ];
      printResult({ valid, ...result }, lines, flags, terminal);
      terminal.exit(valid ? 0 : 2);
    });
};
