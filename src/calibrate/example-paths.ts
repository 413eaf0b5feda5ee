import { languagesInScope } from "../policy/languages.ts";
import type { Example, Rule } from "../policy/rule.ts";
import { listOf } from "../policy/vocabulary.ts";
import { stillParses } from "../syntax/parse.ts";

const MAX_SPELLINGS = 32;

/** A path for each of a glob's alternatives. */
function instancesOf(glob: string): string[] {
  let texts = [glob.trim().replace(/^\.?\/+|\/+$/g, "")];
  for (let round = 0; round < MAX_SPELLINGS; round++) {
    texts = texts.slice(0, MAX_SPELLINGS).flatMap((text) => {
      const [group, list] = /\{([^{}]*)\}/.exec(text) ?? [];
      return group ? (list ?? "").split(",").map((each) => text.replace(group, () => each)) : [text];
    });
  }
  return texts.map((text) =>
    text
      .replace(/(^|\/)\*\*$/, "")
      .replaceAll("**/", "")
      .replace(/\*+/g, "example")
      .replace(/\[(\w)[^\]]*\]/g, "$1")
      .replaceAll("?", "x"),
  );
}

/** The language that an example has to be in. Code that no grammar reads may be in any file. */
function extensionsFor({ languages, scope }: Rule): string[] {
  const known = languages.length > 0 ? languages : languagesInScope(scope);
  return [...known.flatMap(({ extensions }) => extensions.slice(0, 1)), "txt"];
}

/** Paths in the rule's scope for an example that gives none: one for each language that its code parses in. */
export async function examplePaths(rule: Rule, example: Example): Promise<string[]> {
  if (example.path !== null) return [example.path];
  const named = rule.triggers.flatMap((trigger) => (trigger.type === "path" ? listOf(trigger.pattern) : []));
  const stems = [...named, ...rule.scope].filter((glob) => !glob.trim().startsWith("!")).flatMap(instancesOf);
  const candidates = (stems.length > 0 ? stems : [""]).flatMap((stem) => {
    const inside = extensionsFor(rule).map((extension) => `${stem && `${stem}/`}example.${extension}`);
    if (/\.\w+$/.test(stem) && rule.covers(stem)) return [stem];
    const suffixed = stem.endsWith("example") ? extensionsFor(rule).map((extension) => `${stem}.${extension}`) : [];
    return [...suffixed, ...inside, ...(stem ? [stem] : [])];
  });
  const covered = candidates.filter((path) => rule.covers(path));
  const extensionOf = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
  const distinct = [...new Map(covered.toReversed().map((path) => [extensionOf(path), path])).values()].sort(
    (a, b) => covered.indexOf(a) - covered.indexOf(b),
  );
  const readsSyntax = rule.triggers.length === 0 || rule.triggers.some(({ type }) => /ast-match|metric/.test(type));
  if (distinct.length < 2 || !readsSyntax) return distinct.slice(0, 1);
  const parsing: string[] = [];
  for (const path of distinct) {
    if (await stillParses(path, "", example.after ?? example.before ?? "")) parsing.push(path);
  }
  // A file with no grammar always parses, which says nothing of the example's language.
  return parsing.some((path) => /\.(?!txt$)\w+$/.test(path)) ? parsing : distinct;
}
