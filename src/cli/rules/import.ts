import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Import, ImportOptions } from "../../app/rules-import.ts";
import type { Omission } from "../../calibrate/import/conversion.ts";
import { messageOf, PlumblineError } from "../../core/error.ts";
import { RULES_FILE } from "../../policy/policy.ts";
import { counted } from "../../report/coverage.ts";
import { clipped, printable } from "../../report/terminal.ts";
import type { Define } from "../program.ts";
import { type FormatFlag, placeOf, printResult, section, table, usageLines } from "../results.ts";
import { addModelFlags, type ModelFlags, modelOptionsOf } from "../review-flags.ts";
import type { Terminal } from "../terminal.ts";

const HELP = `
Exit codes: 0 done, 2 could not run, 3 part of a document was not imported or not tested.

Examples:
  plumbline rules import AGENTS.md docs/style.md --model claude-code
  plumbline rules import CONTRIBUTING.md --output rules/contributing.yaml`;

const SENTENCE_WIDTH = 100;

function omissionLines(omissions: readonly Omission[]): string[] {
  return omissions.flatMap((each) => [
    `${placeOf(each)}: ${clipped(each.sentence, SENTENCE_WIDTH)}`,
    `  ${each.reason}`,
  ]);
}

function nextSteps(file: string, include: Import["include"]): string[] {
  const into = include?.into
    ? `add this under \`rules:\` in ${include.into}`
    : `create ${RULES_FILE} with \`rules:\` and`;
  return [
    `1. Read them, and see what they would have hit: plumbline rules backtest --rules ${file}`,
    ...(include
      ? [`2. To run them in reviews, ${into}:`, `     - !include ${include.path}`]
      : [`2. To run them in reviews, move the file into the repository and \`!include\` it in ${RULES_FILE}.`]),
    "3. Change `mode: shadow` to `mode: enforce` on each rule that you trust. A `block` action makes it block.",
  ];
}

function importLines({ file, include, rules, dropped, unexpressed, gaps, usage }: Import): string[] {
  const rows = rules.map(({ id, priority, kind, source }) => [id, priority, kind, `${source?.path}:${source?.line}`]);
  const written = file === null ? "Made" : `Wrote ${file}:`;
  return [
    ...section("Rules", table(rows)),
    ...section("Dropped, because their rules failed their tests", omissionLines(dropped)),
    ...section("Not expressed as rules", omissionLines(unexpressed)),
    ...section("Left undone; run the import again to retry", gaps),
    "",
    ...usageLines(usage),
    rules.length > 0 ? `${written} ${counted(rules.length, "rule")} in shadow mode.` : "No rule was made, and no file.",
    ...(file === null ? [] : section("Next", nextSteps(file, include))),
  ].slice(1);
}

async function create(file: string, text: string, terminal: Terminal): Promise<void> {
  const path = resolve(terminal.host.cwd, file);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: "wx" });
  } catch (error) {
    terminal.print(text);
    throw new PlumblineError(`Cannot write ${file}: ${messageOf(error)}`, "The rules are on standard output instead.");
  }
}

export const defineImport: Define = (command, terminal) => {
  command
    .description("Have a model turn guideline documents into tested rules, in shadow mode")
    .argument("<documents...>", "Markdown or text files, in any language")
    .option("--output <file>", "the new rules file; - prints it (default: review-rules/NAME.yaml)");
  addModelFlags(command)
    .addHelpText("after", HELP)
    .action(async (paths: string[], flags: ImportOptions & ModelFlags & FormatFlag) => {
      const { importRules } = await import("../../app/rules-import.ts");
      const made = await importRules(paths, { ...flags, ...modelOptionsOf(flags) }, terminal.host);
      const result = made.rules.length > 0 ? made : { ...made, file: null, include: null };
      if (result.file !== null) await create(result.file, result.text, terminal);
      if (flags.output === "-" && flags.format !== "json") {
        terminal.print(result.text);
        terminal.warn(importLines(result).map(printable).join("\n"));
      } else printResult(result, importLines(result), flags, terminal);
      if (result.gaps.length > 0) terminal.exit(3);
    });
};
