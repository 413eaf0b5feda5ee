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

export const define: Define = (command, terminal) => {
  command.description("Write, test and calibrate the team's rules");
  for (const [name, defineTool] of Object.entries(TOOLS)) {
    const tool = command.command(name).option("--rules <file>", "use this rules file in place of the repository's");
    defineTool(addFormatFlag(tool), terminal);
  }
};
