import { posix } from "node:path";
import * as z from "zod";
import type { PlumblineError } from "../core/error.ts";
import type { Place } from "../core/review.ts";
import { errorFor, type Fault } from "./fault.ts";
import { ruleSchema, type WrittenRule } from "./rule-schema.ts";
import { schemaFault } from "./schema-fault.ts";
import { settingsSchema, type WrittenSettings } from "./settings.ts";
import { Include, type Keys, parseYaml, type YamlDocument } from "./yaml-document.ts";

const MAX_FILES = 1000;

const fileSchema = z.strictObject({
  settings: settingsSchema.nullish(),
  rules: z.unknown().optional(),
  definitions: z.unknown().optional().describe("A place for YAML anchors; otherwise ignored"),
});

/** For editors, which see an `!include` as its path. */
export function rulesJsonSchema(): unknown {
  const rules = z.array(z.union([ruleSchema, z.string().describe("!include FILE")])).nullish();
  const file = fileSchema.extend({ rules }).meta({ title: "Plumbline rules" });
  return z.toJSONSchema(file, { target: "draft-7" });
}

/** Reads a file by its path from the root of what may be included. Null when it cannot be read. */
export type ReadText = (path: string) => Promise<string | null>;

/** Part of a rules file that has passed its schema. */
export interface Entry<Written> {
  readonly written: Written;
  readonly place: Place;
  /** The error for a fault whose keys start at this entry. */
  readonly error: (fault: Fault) => Promise<PlumblineError>;
}

export interface RulesFiles {
  readonly paths: string[];
  /** Those of an included file come before those of the file that includes it. */
  readonly settings: Entry<WrittenSettings>[];
  readonly rules: Entry<WrittenRule>[];
}

function entryAt<Written>(document: YamlDocument, keys: Keys, written: Written, raw: unknown): Entry<Written> {
  const { path, text } = document;
  return {
    written,
    place: { path, line: document.lines.get(raw) ?? 1 },
    error: (fault) => errorFor({ path, text }, { ...fault, keys: [...keys, ...fault.keys] }),
  };
}

/** Reads a rules file and all that it includes. `shown` gives the name of a path in messages and places. */
export async function readRulesFiles(
  first: { readonly path: string; readonly text: string },
  read: ReadText,
  shown: (path: string) => string = String,
): Promise<RulesFiles> {
  const files: RulesFiles = { paths: [], settings: [], rules: [] };
  const seen = new Set<string>();

  async function include(written: string, chain: readonly string[]): Promise<Omit<Fault, "keys"> | null> {
    const path = posix.join(posix.dirname(chain.at(-1) as string), written.trim().replaceAll("\\", "/"));
    if (/^([/\\~]|\w+:)/.test(written) || path.split("/")[0] === "..") {
      const advice = "Give a path relative to this file, inside the repository (or the folder of the --rules file).";
      return { cause: `"${written}" is outside what may be included`, advice };
    }
    if (chain.includes(path)) {
      return { cause: `the includes form a cycle: ${[...chain, path].join(" -> ")}`, advice: "Remove one of them." };
    }
    // Two files may both include a third.
    if (seen.has(path)) return null;
    if (files.paths.length >= MAX_FILES) {
      return { cause: `more than ${MAX_FILES} files are included`, advice: "Join some of them." };
    }
    const text = await read(path);
    if (text === null) {
      const advice =
        "Check the path, which is relative to this file. It must be a text file, not ignored and not a link.";
      return { cause: `cannot read the included file ${shown(path)}`, advice };
    }
    await add(path, text, chain);
    return null;
  }

  async function add(path: string, text: string, includers: readonly string[]): Promise<void> {
    seen.add(path);
    files.paths.push(shown(path));
    const document = await parseYaml(shown(path), text);
    const bare = Array.isArray(document.value);
    const root = (bare ? { rules: document.value } : (document.value ?? {})) as Record<string, unknown>;
    if (typeof root !== "object" || root instanceof Include) {
      throw await errorFor(document, { keys: [], cause: "not a rules file", advice: "Start it with `rules:`." });
    }
    const { data } = fileSchema.safeParse(root);
    if (!data) throw await errorFor(document, schemaFault(fileSchema, root, []));

    const items = data.rules instanceof Include ? [data.rules] : (data.rules ?? []);
    if (!Array.isArray(items)) throw await errorFor(document, schemaFault(z.array(ruleSchema), items, ["rules"]));
    for (const [index, item] of items.entries()) {
      const keys = bare ? [index] : ["rules", index];
      if (item instanceof Include) {
        const fault = await include(item.path, [...includers, path]);
        if (fault) throw await errorFor(document, { ...fault, keys });
        continue;
      }
      const rule = ruleSchema.safeParse(item).data;
      if (!rule) throw await errorFor(document, schemaFault(ruleSchema, item, keys));
      files.rules.push(entryAt(document, keys, rule, item));
    }
    if (data.settings) files.settings.push(entryAt(document, ["settings"], data.settings, root.settings));
  }

  await add(first.path, first.text, []);
  return files;
}
