import type { LoadOptions } from "js-yaml";
import { messageOf, PlumblineError } from "../core/error.ts";

const MAX_CHARACTERS = 2_000_000;
const MAX_DEPTH = 50;
/** Of values and characters, once every alias stands for its copy. */
const MAX_EXPANDED_VALUES = 300_000;
const MAX_EXPANDED_CHARACTERS = 10_000_000;

export type Keys = readonly PropertyKey[];

/** The value of an `!include` tag. */
export class Include {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }
}

export interface YamlDocument {
  readonly path: string;
  readonly text: string;
  readonly value: unknown;
  /** The line on which each map starts. */
  readonly lines: ReadonlyMap<unknown, number>;
}

export function errorAt(path: string, line: number, cause: string, advice: string): PlumblineError {
  return new PlumblineError(`${path}:${line}: ${cause}`, advice);
}

function checkExpansion({ path, value: root, lines }: YamlDocument): void {
  let values = 0;
  let characters = 0;
  const visit = (value: unknown, depth: number, line: number): void => {
    if (typeof value === "string") characters += value.length;
    if (++values > MAX_EXPANDED_VALUES || characters > MAX_EXPANDED_CHARACTERS) {
      throw errorAt(path, line, "the file is too large once its aliases are expanded", "Use fewer nested aliases.");
    }
    if (depth > MAX_DEPTH) {
      const advice = "Flatten them, and check that no alias stands inside its own anchor.";
      throw errorAt(path, line, `values are nested more than ${MAX_DEPTH} deep`, advice);
    }
    if (typeof value !== "object" || value === null) return;
    for (const child of Object.values(value)) visit(child, depth + 1, lines.get(value) ?? line);
  };
  visit(root, 0, 1);
}

function adviceFor(reason: string): string {
  if (/tag|alias/.test(reason))
    return "Put a value that starts with ! or * in quotes. The only tag is `!include FILE`.";
  if (/escape/.test(reason)) return "Put a regular expression in single quotes, where a backslash is plain text.";
  if (/nesting/.test(reason)) return `Flatten the values to at most ${MAX_DEPTH} levels.`;
  if (/duplicate/.test(reason)) return "Keep one of the two keys.";
  if (/single document/.test(reason)) return "Remove the `---` line between the documents, and keep one list of rules.";
  return 'Indent with spaces, and put a value that holds ": " or starts with a symbol in quotes.';
}

/** Text copied from a page fails with a reason, and often a line, that does not point at the cause. */
function pastingError(path: string, text: string): PlumblineError | null {
  for (const [index, line] of text.split("\n").entries()) {
    if (line.startsWith("```"))
      return errorAt(path, index + 1, "a Markdown fence is not YAML", "Remove the ``` lines.");
    if (/^[ \w-]*(?::?[\u00a0\u3000]|：)/.test(line)) {
      return errorAt(path, index + 1, "a no-break or full-width space or colon", "Type a plain one in its place.");
    }
  }
  return null;
}

export async function parseYaml(path: string, text: string): Promise<YamlDocument> {
  if (text.length > MAX_CHARACTERS) {
    throw errorAt(path, 1, "the file is larger than 2 MB", "Split it into files joined by `!include`.");
  }
  // Version 4, because 5 refuses a list whose closing bracket stands under its key, which is how people type one.
  const { CORE_SCHEMA, load, Type } = await import("js-yaml");
  const schema = CORE_SCHEMA.extend({
    implicit: [new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (data) => data === "<<" })],
    explicit: [new Type("!include", { kind: "scalar", construct: (data) => new Include(data ?? "") })],
  });
  const lines = new Map<unknown, number>();
  const open: number[] = [];
  const listener: LoadOptions["listener"] = (event, state) => {
    if (event === "open") return void open.push(state.line + 1);
    const line = open.pop() ?? 1;
    if (state.kind === "mapping" && !lines.has(state.result)) lines.set(state.result, line);
  };
  let value: unknown;
  try {
    value = load(text, { schema, listener });
  } catch (error) {
    const { reason = messageOf(error), mark } = error as { reason?: string; mark?: { line: number } };
    const line = mark ? mark.line + 1 : text.slice(0, text.lastIndexOf("\n---") + 1).split("\n").length;
    throw pastingError(path, text) ?? errorAt(path, line, `not valid YAML: ${reason}`, adviceFor(reason));
  }
  const document = { path, text, value, lines };
  checkExpansion(document);
  return document;
}
