import type { BacktestOptions, BacktestReport } from "../../app/rules-backtest.ts";
import { counted } from "../../report/coverage.ts";
import type { Define } from "../program.ts";
import { type FormatFlag, noticeLines, placeOf, printResult, quoted, section, table, usageLines } from "../results.ts";
import { addModelFlags, type ModelFlags, modelOptionsOf } from "../review-flags.ts";
import { count } from "../values.ts";

const HELP = `
Exit codes: 0 done, whatever was hit, 2 could not run, 3 a commit was skipped or a request failed.

Examples:
  plumbline rules backtest --commits 500
  plumbline rules backtest http-through-gateway --samples 20
  plumbline rules backtest "builtin/*"          Every built-in rule, on or off`;

function costLine({ cost, commits }: BacktestReport): string {
  if (cost.requests === 0) return "These rules would have made no model request.";
  const total = `${counted(cost.requests, "request")} and about ${counted(cost.promptTokens, "prompt token")}`;
  return `These rules would have cost ${total}: ${counted(Math.round(cost.promptTokens / commits), "token")} a commit.`;
}

function skippedLines(skipped: BacktestReport["skipped"]): string[] {
  return [...Map.groupBy(skipped, ({ reason }) => reason)].map(
    ([reason, alike]) => `${counted(alike.length, "commit")}, the newest ${alike[0]?.commit.slice(0, 10)}: ${reason}`,
  );
}

function backtestLines(report: BacktestReport): string[] {
  const { commits, skipped, rules, failures, usage } = report;
  const unjudged = ({ kind }: BacktestReport["rules"][number]): boolean => kind === "checklist" && usage === null;
  const active = rules.filter((each) => each.commits > 0).sort((a, b) => b.hits + b.unasked - a.hits - a.unasked);
  const named = (lead: string, some: BacktestReport["rules"]): string[] =>
    some.length > 0 ? [`${lead}: ${some.map(({ rule }) => rule).join(", ")}.`] : [];
  const rows = active.map((each) => [each.rule, each.hits, each.unasked, each.commits]);
  return [
    ...active.flatMap(({ rule, samples }) => [
      rule,
      ...samples.flatMap((sample) => [
        `  ${sample.commit.slice(0, 10)} ${placeOf(sample)}${sample.side === "old" ? " (removed)" : ""}${sample.unasked ? " (unasked)" : ""}`,
        ...quoted(sample.quote),
      ]),
      "",
    ]),
    ...(rows.length > 0 ? [...table([["RULE", "HITS", "UNASKED", "COMMITS"], ...rows]), ""] : []),
    ...named(
      "No hits",
      rules.filter((each) => each.commits === 0 && !unjudged(each)),
    ),
    ...named("Checklist rules, whose hits only --ask can show", rules.filter(unjudged)),
    ...noticeLines([...report.notices, ...failures.map((reason) => `A question went unanswered. ${reason}`)]),
    `Tried ${counted(rules.length, "rule")} on ${counted(commits, "commit")}. ${costLine(report)}`,
    ...usageLines(usage),
    ...section("Skipped", skippedLines(skipped)),
  ];
}

export const defineBacktest: Define = (command, terminal) => {
  command
    .description("Run rules over past commits: hits, samples and what the model would have cost")
    .argument("[rules...]", "ids, on or off, or the start of one followed by * (default: all that are on)")
    .option("-n, --commits <n>", "how many commits, merges left out", count, 200)
    .option("--head <ref>", "the newest commit (default: HEAD)")
    .option("--samples <n>", "most samples of each rule", count, 3)
    .option("--ask", "really put the questions to the model");
  addModelFlags(command)
    .addHelpText("after", HELP)
    .action(async (names: string[], flags: BacktestOptions & ModelFlags & FormatFlag) => {
      const { backtestRules } = await import("../../app/rules-backtest.ts");
      const report = await backtestRules(names, { ...flags, ...modelOptionsOf(flags) }, terminal.host);
      printResult(report, backtestLines(report), flags, terminal);
      if (report.skipped.length + report.failures.length > 0) terminal.exit(3);
    });
};
