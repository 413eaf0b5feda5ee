import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { EvalOptions } from "../../app/eval.ts";
import { type LabelledCase, parseCases } from "../../calibrate/eval/cases.ts";
import { type Run, savedRun } from "../../calibrate/eval/run.ts";
import { compareRuns, scoresOf } from "../../calibrate/eval/scores.ts";
import { PlumblineError } from "../../core/error.ts";
import type { Host } from "../../core/host.ts";
import { didYouMean } from "../../policy/spelling.ts";
import { jsonText } from "../../report/json.ts";
import { comparisonLines, runLines } from "../eval-text.ts";
import { deliver } from "../output.ts";
import type { Define } from "../program.ts";
import { addFormatFlag, type FormatFlag, printResult } from "../results.ts";
import { addReviewFlags, type ReviewFlags, reviewOptionsOf } from "../review-flags.ts";
import { readTextInput, type Terminal } from "../terminal.ts";
import { oneOf, repeated } from "../values.ts";

interface Flags extends ReviewFlags, FormatFlag, Pick<EvalOptions, "judge" | "judgeName" | "count"> {
  readonly repos?: string;
  readonly only?: readonly string[];
  readonly output?: string;
  readonly compare?: string;
}

const HELP = `
Exit codes: 0 every case was scored, 2 could not run, 3 a case failed, was partial or has unscored labels.

Examples:
  plumbline eval cases.jsonl --model ollama/qwen3:8b --output small.json
  plumbline eval cases.jsonl --repos ~/src --effort deep --compare small.json
  plumbline eval large.json --compare small.json    Two saved runs; nothing is reviewed`;

async function runAt(path: string, flag: string, advice: string, host: Host): Promise<Run> {
  const run = savedRun(await readTextInput(path, flag, host), path);
  if (run) return run;
  throw new PlumblineError(`${path} is not a saved run`, advice);
}

function chosen(cases: readonly LabelledCase[], only: Flags["only"]): readonly LabelledCase[] {
  const ids = cases.map(({ id }) => id);
  const unknown = only?.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new PlumblineError(`No case has the id "${unknown}"`, didYouMean(unknown, ids));
  return cases.filter(({ id }) => only?.includes(id) ?? true);
}

function withScores(run: Run): object {
  const { cases, ...about } = run;
  return { ...about, ...scoresOf(run), cases };
}

/** Saves after each case, so that an interrupted run keeps what it has paid for. */
async function runCases(text: string, path: string, flags: Flags, terminal: Terminal): Promise<Run> {
  const { host } = terminal;
  const { judge, judgeName, count, output } = flags;
  const cases = chosen(parseCases(text, path), flags.only);
  if (output !== undefined && existsSync(resolve(host.cwd, output))) {
    await runAt(output, "--output", "Give --output a new file: only an earlier run is overwritten.", host);
  }
  const where = {
    folder: dirname(resolve(host.cwd, path)),
    repos: flags.repos ? resolve(host.cwd, flags.repos) : null,
  };
  const options = { ...(await reviewOptionsOf(flags, host)), ...where, judge, judgeName, count };
  const { evaluate } = await import("../../app/eval.ts");
  let last: Run | undefined;
  for await (last of evaluate(cases, options, host)) {
    if (output !== undefined) await deliver(jsonText(withScores(last)), output, terminal);
  }
  return last as Run;
}

function exitCodeOf({ cases }: Run): number {
  if (cases.every(({ status }) => status === "failed")) return 2;
  const isWhole = cases.every(
    ({ status, labels }) => status === "complete" && labels.every(({ result }) => result !== "unscored"),
  );
  return isWhole ? 0 : 3;
}

export const define: Define = (command, terminal) => {
  addFormatFlag(addReviewFlags(command))
    .description("Score a model and policy on labelled changes")
    .argument("<cases>", "a file of JSON lines, or a saved run")
    .option("--repos <dir>", "a folder that holds the cases' repositories, as owner/name or name")
    .option("--only <id>", "run this case alone (repeatable)", repeated)
    .option("--count <which>", "score the findings that go inline, or all", oneOf(["inline", "all"]), "inline")
    .option("--judge <model>", "matches findings to labels that have no lines (default: the reviewing model)")
    .option("--judge-name <name>", "the model to ask the judge's endpoint for")
    .option("--no-judge", "leave such labels unscored")
    .option("--output <file>", "save the run as JSON")
    .option("--compare <file>", "compare with an earlier saved run")
    .addHelpText("after", HELP)
    .action(async (path: string, given: Flags) => {
      const { host } = terminal;
      const flags: Flags = given.output === "-" ? { ...given, output: undefined, format: "json" } : given;
      const earlier =
        flags.compare === undefined ? null : await runAt(flags.compare, "--compare", "Save one with --output.", host);
      const text = await readTextInput(path, "eval", host);
      const run = savedRun(text, path) ?? (await runCases(text, path, flags, terminal));
      const comparison = earlier && compareRuns(earlier, run);
      const lines = [...runLines(run), ...(earlier && comparison ? comparisonLines(comparison, earlier, run) : [])];
      printResult({ ...withScores(run), comparison }, lines, flags, terminal);
      terminal.exit(exitCodeOf(run));
    });
};
