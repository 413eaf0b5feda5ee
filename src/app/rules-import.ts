import { lstat, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { contentOf } from "../adapters/git/content.ts";
import { pathBelow } from "../adapters/git/paths.ts";
import { type RuleSummary, summaryOf } from "../calibrate/catalogue.ts";
import { type Conversion, convert } from "../calibrate/import/conversion.ts";
import type { Guideline } from "../calibrate/import/parts.ts";
import { projectOf } from "../calibrate/import/project.ts";
import { slugOf } from "../calibrate/import/proposal.ts";
import { rulesText, withFreeIds } from "../calibrate/import/rules-text.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Usage } from "../core/review.ts";
import { askWithProgress, type ModelOptions, openModel } from "./model.ts";
import type { RulesOptions } from "./rules.ts";
import { benchOf, openHome } from "./rules-bench.ts";

const LARGEST = 500_000;
const FOLDER = "review-rules";
/** A reply with a dozen rules takes several times as long as a review's. */
const TIMEOUT_MS = 300_000;

export interface ImportOptions extends RulesOptions, ModelOptions {
  /** The new file; `-` for none. */
  readonly output?: string;
}

export interface Import extends Omit<Conversion, "rules"> {
  /** Where `text` is to be written, from the current folder. No file was there. */
  readonly file: string | null;
  /** The rules file to include it in, and its path from there. Null if it cannot be included. */
  readonly include: { readonly into: string | null; readonly path: string } | null;
  readonly text: string;
  readonly rules: readonly Omit<RuleSummary, "place">[];
  /** Work left undone. */
  readonly gaps: readonly string[];
  readonly usage: Usage;
}

async function readGuideline(given: string, root: string, host: Host): Promise<Guideline> {
  const refusal = (cause: string): PlumblineError =>
    new PlumblineError(`Cannot import ${given}: ${cause}`, "Give a UTF-8 Markdown or text file of at most 500 kB.");
  const file = resolve(host.cwd, given);
  const stats = await stat(file).catch((error: NodeJS.ErrnoException) => {
    throw refusal(error.code === "ENOENT" ? "there is no such file" : messageOf(error));
  });
  if (!stats.isFile()) throw refusal("it is not a file");
  if (stats.size > LARGEST) throw refusal("it is too large");
  if (isSecretFile(basename(await realpath(file)))) throw refusal("it may hold secrets");
  const { kind, note, text } = contentOf(await readFile(file));
  if (kind !== "text" || note !== null || text.startsWith("%PDF-")) throw refusal("it is not UTF-8 text");
  if (text.trim() === "") throw refusal("it is empty");
  const path = pathBelow(root, join(await realpath(dirname(file)), basename(file))) ?? basename(file);
  return { path, text: await createMasker(null, host.env).text(text) };
}

async function newFile(output: string | undefined, first: string, root: string, here: string): Promise<string> {
  const exists = (path: string): Promise<boolean> => lstat(path).then(Boolean, () => false);
  if (output !== undefined) {
    if (!(await exists(resolve(here, output)))) return resolve(here, output);
    throw new PlumblineError(`${output} already exists`, "Give --output a new file: an import overwrites nothing.");
  }
  const stem = join(root, FOLDER, slugOf(parse(first).name) || "imported");
  let path = `${stem}.yaml`;
  for (let number = 2; await exists(path); number++) path = `${stem}-${number}.yaml`;
  return path;
}

/** Has a model turn guideline documents into tested rules. It writes nothing. */
export async function importRules(paths: readonly string[], options: ImportOptions, host: Host): Promise<Import> {
  const model = await openModel({ ...options, timeoutMs: options.timeoutMs ?? TIMEOUT_MS }, host);
  if (!model) throw new PlumblineError("Importing needs a model", "Name one with --model or PLUMBLINE_MODEL.");
  const [home, here] = [await openHome(options, host), await realpath(host.cwd)];
  const { policy } = home;
  const root = home.root ?? here;
  const read = await Promise.all(paths.map((path) => readGuideline(path, root, host)));
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const isCopy = (a: Guideline, b: Guideline): boolean => a.text === b.text && dirname(a.path) === dirname(b.path);
  const documents = read.filter((each, index) => read.findIndex((other) => isCopy(each, other)) === index);
  const file = options.output === "-" ? null : await newFile(options.output, paths[0] ?? "", root, here);

  const [bench, gaps] = [benchOf(policy, null, host), new Set<string>()];
  const project = home.files && (await projectOf(home.files, bench));
  const converted = await convert(documents, {
    model: { ask: askWithProgress(model, host), contextTokens: model.contextTokens },
    bench,
    project,
    gaps,
  });
  host.signal.throwIfAborted();

  const rules = withFreeIds(converted.rules, policy.rules);
  const [into = null] = policy.files;
  const inside = file !== null && pathBelow(root, file) !== null;
  const sources = documents.map(({ path }) => path);
  return {
    ...converted,
    file: file && relative(here, file),
    include: inside ? { into, path: relative(resolve(root, dirname(into ?? ".")), file).replaceAll("\\", "/") } : null,
    text: rulesText({ ...converted, rules }, sources),
    rules: rules.map((rule) => {
      const { place: _, ...summary } = summaryOf(rule, { ...policy, rules });
      return summary;
    }),
    gaps: [...gaps].sort(),
    usage: model.usage(),
  };
}
