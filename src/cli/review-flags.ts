import type { Command } from "commander";
import type { ModelOptions } from "../app/model.ts";
import { MODEL_DEFAULTS } from "../app/model-defaults.ts";
import { DEFAULT_MAX_FILES, type ReviewOptions } from "../app/review-options.ts";
import type { Host } from "../core/host.ts";
import { EFFORTS } from "../review/effort.ts";
import { readTextInput } from "./terminal.ts";
import { count, duration, oneOf, repeated } from "./values.ts";

export interface ModelFlags extends Omit<ModelOptions, "timeoutMs" | "deadlineMs"> {
  readonly timeout?: number;
  readonly deadline?: number;
}

export interface ReviewFlags extends ModelFlags, Omit<ReviewOptions, keyof ModelOptions | "lintReports"> {
  readonly lintReport?: readonly string[];
}

/** The flags of every command that can use a model. */
export function addModelFlags(command: Command): Command {
  const { timeoutMs, deadlineMs, concurrency, maxTokens, maxRequests } = MODEL_DEFAULTS;
  return command
    .optionsGroup("Model:")
    .option("--model <model>", "provider/name, claude-code, or an endpoint's URL (default: PLUMBLINE_MODEL)")
    .option("--no-model", "use rules alone, even if the environment names a model")
    .option("--model-name <name>", "the model to ask an endpoint for (default: PLUMBLINE_MODEL_NAME)")
    .option("--context-tokens <n>", "the model's context window", count)
    .option("--timeout <time>", `limit for one request (default: ${timeoutMs / 1000}s)`, duration)
    .option("--deadline <time>", `limit for all requests of a run (default: ${deadlineMs / 60_000}m)`, duration)
    .option("--concurrency <n>", `requests at a time (default: ${concurrency})`, count)
    .option("--max-tokens <n>", `token budget of a run (default: ${maxTokens})`, count)
    .option("--max-requests <n>", `request budget of a run (default: ${maxRequests})`, count)
    .option("--cache-dir <dir>", "where answers are kept (default: ~/.cache/plumbline)")
    .option("--no-cache", "neither read nor store answers")
    .optionsGroup("Options:");
}

export function modelOptionsOf(flags: ModelFlags): ModelOptions {
  const { model, modelName, contextTokens, concurrency, maxTokens, maxRequests, cacheDir, cache } = flags;
  const times = { timeoutMs: flags.timeout, deadlineMs: flags.deadline };
  return { model, modelName, contextTokens, concurrency, maxTokens, maxRequests, cacheDir, cache, ...times };
}

/** The flags of every command that reviews, with the model's. */
export function addReviewFlags(command: Command): Command {
  command
    .optionsGroup("Review:")
    .option("--rules <file>", "use this rules file in place of the repository's")
    .option("--fail-on <priority>", "also block on any finding of P0, P1 or P2 and higher", oneOf(["P0", "P1", "P2"]))
    .option("--effort <effort>", "fast, balanced or deep (default: balanced)", oneOf(Object.keys(EFFORTS)))
    .option("--language <tag>", "language of the findings, such as en, zh or ja")
    .option("--context <file>", "text on what the change is for")
    .option("--max-files <n>", `most files for the model to read (default: ${DEFAULT_MAX_FILES})`, count)
    .option("--lint-report <file>", "take in a SARIF, Checkstyle or rdjson report (repeatable)", repeated)
    .option("--allow-linters", "run the configured linters on commits and pull requests too")
    .option("--sandbox <command>", "where others' code runs: bubblewrap (the default), none, or your own")
    .option("--sandbox-read <dir>", "show this folder in bubblewrap (repeatable)", repeated);
  return addModelFlags(command);
}

export async function reviewOptionsOf(flags: ReviewFlags, host: Host): Promise<ReviewOptions> {
  const { rules, failOn, effort, language, maxFiles, allowLinters, sandbox, sandboxRead } = flags;
  const context = flags.context === undefined ? undefined : await readTextInput(flags.context, "--context", host);
  return {
    ...modelOptionsOf(flags),
    rules,
    failOn,
    effort,
    language,
    maxFiles,
    allowLinters,
    sandbox,
    sandboxRead,
    context,
    lintReports: flags.lintReport,
  };
}
