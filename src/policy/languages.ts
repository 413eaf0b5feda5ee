import type { Language } from "../syntax/language.ts";
import { familyOf, LANGUAGES, languageNamed, languageOf } from "../syntax/languages.ts";
import type { Fault } from "./fault.ts";
import { didYouMean } from "./spelling.ts";

export function unknownLanguage(names: readonly string[]): Fault | null {
  const index = names.findIndex((name) => !languageNamed(name));
  const name = names[index];
  if (name === undefined) return null;
  const advice = `${didYouMean(
    name,
    LANGUAGES.map(({ id }) => id),
  )} Choose other files with \`scope\`.`;
  return { keys: ["languages", index], cause: `unknown language "${name}"`, advice };
}

/** Each named language first, then the rest of its family. */
export function languagesNamed(names: readonly string[]): Language[] {
  const named = names.flatMap((name) => languageNamed(name) ?? []);
  return [...new Set([...named, ...named.flatMap(familyOf)])];
}

/** The languages of the files that globs can cover, as far as their extensions tell. */
export function languagesInScope(globs: readonly string[]): readonly Language[] {
  const extensions = globs
    .filter((glob) => !glob.startsWith("!"))
    .map((glob) => /\*[^/]*\.(?:([\w+]+)|\{([\w+,]+)\})$/.exec(glob)?.slice(1).join("").split(","));
  if (extensions.length === 0 || extensions.includes(undefined)) return LANGUAGES;
  return [...new Set(extensions.flat().flatMap((extension) => languageOf(`file.${extension}`) ?? []))];
}
