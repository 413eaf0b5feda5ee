import type { Define } from "../program.ts";
import { addFormatFlag } from "../results.ts";
import { defineBacktest } from "../rules/backtest.ts";
import { defineExplain } from "../rules/explain.ts";
import { defineImport } from "../rules/import.ts";
import { defineList } from "../rules/list.ts";
import { defineTest } from "../rules/test.ts";
import { defineValidate } from "../rules/validate.ts";

const TOOLS: Readonly<Record<string, Define>> = {
  validate: defineValidate,
  list: defineList,
  explain: defineExplain,
  test: defineTest,
  backtest: defineBacktest,
  import: defineImport,
};

const HELP = `
Examples:
  plumbline rules test                   Run each rule's examples
  plumbline rules explain src/cart.ts    Which rules apply to a file, and why
  plumbline rules backtest               What the rules would have said of past commits`;

export const define: Define = (command, terminal) => {
  command.description("Write, test and calibrate the team's rules").addHelpText("after", HELP);
  for (const [name, defineTool] of Object.entries(TOOLS)) {
    const tool = command.command(name).option("--rules <file>", "use this rules file in place of the repository's");
    defineTool(addFormatFlag(tool), terminal);
  }
};
