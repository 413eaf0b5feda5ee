import { InvalidArgumentError, Option } from "commander";
import type { Preview } from "../../app/preview.ts";
import { reviewTarget } from "../../app/review.ts";
import type { Review } from "../../core/review.ts";
import { FORMATS, type Format, render } from "../../report/formats.ts";
import { printableText } from "../../report/terminal.ts";
import { deliver, exitCodeOf } from "../output.ts";
import type { Define } from "../program.ts";
import { addReviewFlags, type ReviewFlags, reviewOptionsOf } from "../review-flags.ts";
import { addTargetFlags, type TargetFlags, targetOf } from "../target-flags.ts";
import { readTextInput, type Terminal } from "../terminal.ts";
import { oneOf } from "../values.ts";

interface Copy {
  readonly format: Format;
  readonly path: string;
}

interface Flags extends ReviewFlags, TargetFlags {
  readonly format?: Format;
  readonly output?: string;
  readonly also?: readonly Copy[];
  readonly template?: string;
  readonly preview?: boolean;
  readonly allowPartial?: boolean;
}

const HELP = `
Exit codes: 0 nothing blocks, 1 a finding blocks, 2 could not run, 3 partial.

Examples:
  plumbline review --staged
  plumbline review --base main --model ollama/qwen3:8b
  plumbline review --pr 12 --format json --output report.json
  git diff | plumbline review --diff -`;

/** A first run is often on a default branch with nothing new. */
const NO_WORK =
  " help: This branch has no new work. Try `plumbline review --commit HEAD`, or name files to review whole.";

function copy(text: string, earlier: readonly Copy[] = []): Copy[] {
  const [, format, path] = /^([^:]+):(.+)$/.exec(text) ?? [];
  if (!format || !path) throw new InvalidArgumentError("Give FORMAT:FILE, such as sarif:report.sarif.");
  return [...earlier, { format: oneOf(FORMATS)(format), path }];
}

function printPreview({ files, requests, estimatedTokens }: Preview): string {
  const lines = [
    ...files.map(({ path, status, reason }) => `${status.padEnd(10)} ${path}${reason ? ` (${reason})` : ""}`),
    ...requests.map(({ purpose, system, prompt, tokens }, index) => {
      const repeated = requests.findIndex((request) => request.system === system) < index;
      return `\n━━ Request ${index + 1}: ${purpose}, about ${tokens} tokens\n${repeated ? "" : `${system}\n\n`}${prompt}`;
    }),
    `\nRequests: ${requests.length}. Estimated prompt tokens, before follow-up questions: ${estimatedTokens}. No model was called.\n`,
  ];
  return printableText(lines.join("\n"));
}

type Template = (review: Review) => Promise<string>;

async function templateAt(path: string, terminal: Terminal): Promise<Template> {
  const { compileTemplate } = await import("../../report/template.ts");
  const template = compileTemplate(await readTextInput(path, "--template", terminal.host), path);
  // An unknown variable shows only once there is a review, which must not be lost with it.
  return (review) =>
    template(review).catch(async (error: unknown) => {
      terminal.warn((await render(review, "text", { colour: false })).trimEnd());
      throw error;
    });
}

async function report(review: Review, flags: Flags, template: Template | null, terminal: Terminal): Promise<void> {
  const { format = "text", output, also = [] } = flags;
  const elapsedMs = performance.now();
  const forScreen = { colour: terminal.colour, elapsedMs, columns: process.stdout.columns };
  const forFile = { colour: false, elapsedMs };
  const text =
    template === null
      ? await render(review, format, output === undefined ? forScreen : forFile)
      : await template(review);
  await deliver(text, output, terminal);
  for (const { format, path } of also) await deliver(await render(review, format, forFile), path, terminal);
  // A log that shows only an exit code tells nobody what happened.
  if (output !== undefined && output !== "-") terminal.warn((await render(review, "text", forFile)).trimEnd());
}

export const define: Define = (command, terminal) => {
  addReviewFlags(addTargetFlags(command))
    .description("Review a change by the team's rules and, with a model, for defects")
    .option("--format <format>", `${FORMATS.join(", ")} (default: text)`, oneOf(FORMATS))
    .addOption(new Option("--template <file>", "render the report through this Liquid template").conflicts("format"))
    .option("--output <file>", "write the report here, and the findings to stderr")
    .option("--also <format:file>", "also write the report in another format (repeatable)", copy)
    .option("--allow-partial", "exit 0, not 3, when work was left undone")
    .option("--dry-run", "report everything, and block nothing")
    .option("--preview", "show the files, prompts and estimated tokens, and call no model")
    .addHelpText("after", HELP)
    .action(async (paths: string[], flags: Flags) => {
      const { host } = terminal;
      const template = flags.template === undefined ? null : await templateAt(flags.template, terminal);
      const options = { ...(await reviewOptionsOf(flags, host)), dryRun: flags.dryRun };
      const target = await targetOf(paths, flags, host);
      if (flags.preview) {
        const preview = await (await import("../../app/preview.ts")).previewTarget(target, options, host);
        const text = flags.format === "json" ? `${JSON.stringify(preview, null, 2)}\n` : printPreview(preview);
        return deliver(text, flags.output, terminal);
      }
      const review = await reviewTarget(target, options, host);
      await report(review, flags, template, terminal);
      const forPeople = (flags.format ?? "text") === "text" && template === null;
      if (forPeople && target.kind === "branch" && review.files.length === 0) terminal.warn(NO_WORK);
      terminal.exit(exitCodeOf(review, flags.allowPartial ?? false));
    });
};
