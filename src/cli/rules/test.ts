import type { RulesOptions, RuleTests } from "../../app/rules.ts";
import type { ExampleResult } from "../../calibrate/examples.ts";
import { counted } from "../../report/coverage.ts";
import type { Define } from "../program.ts";
import { type FormatFlag, noticeLines, placeOf, printResult, quoted, section, usageLines } from "../results.ts";
import { addModelFlags, type ModelFlags, modelOptionsOf } from "../review-flags.ts";

interface Flags extends RulesOptions, ModelFlags, FormatFlag {
  readonly builtIn?: boolean;
}

type Totals = Readonly<Record<ExampleResult["result"], number>>;

const HELP = `
Exit codes: 0 passed, 1 an example failed, 2 could not run, 3 the model left questions unanswered.

Examples:
  plumbline rules test
  plumbline rules test http-through-gateway --model ollama/qwen3:8b
  plumbline rules test --built-in`;

function totalsOf({ rules }: RuleTests): Totals {
  const totals = { passed: 0, missed: 0, noisy: 0, "bad-fix": 0, unanswered: 0 };
  for (const { result } of rules.flatMap(({ examples }) => examples)) totals[result]++;
  return totals;
}

function testLines({ rules, model, usage, notices }: RuleTests, totals: Totals): string[] {
  const shown = ({ result }: ExampleResult): boolean =>
    result !== "passed" && (result !== "unanswered" || model !== null);
  const failures = rules.flatMap(({ rule, place, examples }) =>
    section(
      `${rule} (${placeOf(place)})`,
      examples
        .filter(shown)
        .flatMap(({ result, stage, kind, number, path, code, reason }) => [
          `${result} at the ${stage}: ${kind} example ${number}${path ? ` as ${path}` : ""}: ${reason}`,
          ...quoted(code),
        ]),
    ),
  );
  const bare = rules.filter(({ examples }) => examples.length === 0).map(({ rule }) => rule);
  const tally = Object.entries(totals).flatMap(([result, count]) =>
    count > 0 || result === "passed" ? `${count} ${result}` : [],
  );
  return [
    ...(failures.length > 0 ? [...failures.slice(1), ""] : []),
    ...noticeLines([
      ...(bare.length > 0 ? [`Not tested, for lack of examples: ${bare.join(", ")}.`] : []),
      ...(model === null && totals.unanswered > 0 ? ["Only triggers were tested. Add --model to test questions."] : []),
      ...notices,
    ]),
    ...usageLines(usage),
    `Examples of ${counted(rules.length - bare.length, "rule")}: ${tally.join(", ")}.`,
  ];
}

export const defineTest: Define = (command, terminal) => {
  addModelFlags(command.option("--built-in", "also the examples of every built-in rule"))
    .description("Run the rules' examples: their triggers and, with a model, their questions")
    .argument("[rules...]", "ids, or the start of one followed by * (default: the team's rules)")
    .addHelpText("after", HELP)
    .action(async (names: string[], flags: Flags) => {
      const { testRules } = await import("../../app/rules.ts");
      const options = { ...modelOptionsOf(flags), rules: flags.rules, builtIn: flags.builtIn };
      const tests = await testRules(names, options, terminal.host);
      const totals = totalsOf(tests);
      printResult({ totals, ...tests }, testLines(tests, totals), flags, terminal);
      if (totals.missed + totals.noisy + totals["bad-fix"] > 0) terminal.exit(1);
      else if (tests.model !== null && totals.unanswered > 0) terminal.exit(3);
    });
};
