import { CORE_SCHEMA, load } from "js-yaml";
import * as z from "zod";
import { messageOf } from "../core/error.ts";
import { linesOf } from "../core/lines.ts";

const MOST_LINES = 500;
const LARGEST_FRONTMATTER = 20_000;

const text = z.string({ error: (issue) => (issue.input === undefined ? "is required" : "must be text") });

function atMost(characters: number): z.ZodString {
  return text
    .regex(/\S/, "must not be empty")
    .refine((value) => [...value].length <= characters, `must have at most ${characters} characters`);
}

/** The Agent Skills specification, at agentskills.io. */
const frontmatter = z.strictObject({
  name: atMost(64).regex(
    /^[\p{Ll}\p{Lo}\p{Nd}]+(-[\p{Ll}\p{Lo}\p{Nd}]+)*$/u,
    "must be lower-case letters and digits, with single hyphens between them",
  ),
  description: atMost(1024),
  compatibility: atMost(500).optional(),
  license: text.optional(),
  metadata: z.record(z.string(), text).optional(),
  "allowed-tools": text.optional(),
});

function frontmatterFaults(yaml: string, folder: string): string[] {
  if (yaml.length > LARGEST_FRONTMATTER) return [`The frontmatter is over ${LARGEST_FRONTMATTER} characters.`];
  let fields: unknown;
  try {
    fields = load(yaml, { schema: CORE_SCHEMA });
  } catch (error) {
    return [`The frontmatter is not YAML: ${messageOf(error).split("\n")[0]}`];
  }
  const { data, error } = frontmatter.safeParse(fields);
  if (error) return error.issues.map(({ path, message }) => `${path.join(".") || "The frontmatter"}: ${message}.`);
  return data.name.normalize() === folder.normalize() ? [] : [`name: must be the folder's name, ${folder}.`];
}

/** What keeps a SKILL.md from meeting the specification. `exists` takes a path from the skill's folder. */
export function skillFaults(skill: string, folder: string, exists: (path: string) => boolean): string[] {
  const lines = linesOf(skill.replaceAll("\r\n", "\n"));
  const end = lines.findIndex((line, index) => index > 0 && line.trimEnd() === "---");
  if (lines[0]?.trimEnd() !== "---" || end < 0) return ["SKILL.md must start with frontmatter between two --- lines."];
  const links = [...skill.matchAll(/\]\((?:\.\/)?((?:references|scripts|assets)\/[^\s)#]{1,500})[^\s)]{0,200}\)/g)];
  return [
    ...frontmatterFaults(lines.slice(1, end).join("\n"), folder),
    ...(lines.length > MOST_LINES ? [`SKILL.md has ${lines.length} lines, and may have ${MOST_LINES}.`] : []),
    ...links.flatMap(([, path = ""]) => (exists(path) ? [] : [`SKILL.md links to ${path}, which is missing.`])),
  ];
}
