import type { RulesOptions } from "../../app/rules.ts";
import type { Account } from "../../app/rules-explain.ts";
import type { Explanation } from "../../calibrate/explanation.ts";
import { counted } from "../../report/coverage.ts";
import type { Define } from "../program.ts";
import { type FormatFlag, noticeLines, placeOf, printResult, quoted } from "../results.ts";
import { addModelFlags, type ModelFlags, modelOptionsOf } from "../review-flags.ts";
import { addTargetFlags, type TargetFlags, targetOf } from "../target-flags.ts";
import { ruleTable } from "./list.ts";

const HELP = `
Examples:
  plumbline rules explain http-through-gateway
  plumbline rules explain src/cart.ts --staged
  plumbline rules explain no-panic service/pay.go    The whole file, as if added`;

/** Beyond this many, the rules or files that are merely out of scope are counted. */
const OUT_OF_SCOPE_SHOWN = 5;

function explanationLines({ result, rule, reason, quote, ...place }: Explanation): string[] {
  const side = place.side === "old" ? " (removed)" : "";
  return [`${result}: ${rule} at ${placeOf(place)}${side}: ${reason}`, ...quoted(quote)];
}

function accountLines({ path, rules, explanations, notices }: Account): string[] {
  const outside = explanations.filter(({ result }) => result === "out-of-scope");
  const brief = outside.length > OUT_OF_SCOPE_SHOWN;
  const shown = explanations.filter((each) => !brief || each.result !== "out-of-scope");
  const fired = explanations.filter(({ result }) => result === "fired").length;
  const [only] = path === null && rules.length === 1 ? rules : [];
  const about = only ? [only.name, only.description, only.source && `Source: ${only.source.sentence}`] : [];
  return [
    ...(rules.length > 0 ? ruleTable(rules) : [`No rule covers ${path}.`]),
    ...about.flatMap((text) => (text && text !== only?.id ? text.split("\n") : [])),
    "",
    ...shown.flatMap(explanationLines),
    ...(brief ? [`out-of-scope: ${counted(outside.length, path === null ? "other file" : "other rule")}`] : []),
    ...noticeLines(notices),
    `Fired ${counted(fired, "time")}.`,
  ];
}

export const defineExplain: Define = (command, terminal) => {
  addModelFlags(addTargetFlags(command.argument("<rule-or-path>", "a rule's id, or a file or folder")))
    .description("Say why a rule did or did not fire on a change")
    .addHelpText("after", HELP)
    .action(async (name: string, paths: string[], flags: RulesOptions & TargetFlags & ModelFlags & FormatFlag) => {
      const { host } = terminal;
      const { explainTarget } = await import("../../app/rules-explain.ts");
      const options = { ...modelOptionsOf(flags), rules: flags.rules };
      const account = await explainTarget(name, await targetOf(paths, flags, host), options, host);
      printResult(account, accountLines(account), flags, terminal);
    });
};
