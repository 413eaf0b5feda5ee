import type { Language } from "./language.ts";
import { bash } from "./languages/bash.ts";
import { c } from "./languages/c.ts";
import { cpp } from "./languages/cpp.ts";
import { csharp } from "./languages/csharp.ts";
import { go } from "./languages/go.ts";
import { java } from "./languages/java.ts";
import { javascript } from "./languages/javascript.ts";
import { kotlin } from "./languages/kotlin.ts";
import { php } from "./languages/php.ts";
import { python } from "./languages/python.ts";
import { ruby } from "./languages/ruby.ts";
import { rust } from "./languages/rust.ts";
import { swift } from "./languages/swift.ts";
import { tsx, typescript } from "./languages/typescript.ts";

export const LANGUAGES: readonly Language[] = [
  typescript,
  tsx,
  javascript,
  python,
  go,
  java,
  kotlin,
  rust,
  c,
  cpp,
  csharp,
  ruby,
  php,
  swift,
  bash,
];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((each) => each.extensions.map((extension) => [extension, each])));

/** By extension or file name in any letter case, and failing those by the `#!` line of `text`. */
export function languageOf(path: string, text = ""): Language | null {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const known =
    (name.includes(".") && BY_EXTENSION.get(name.slice(name.lastIndexOf(".") + 1))) ||
    LANGUAGES.find((each) => each.fileNames?.includes(name));
  if (known) return known;
  if (!text.startsWith("#!")) return null;
  const words = (text.slice(2, 200).split("\n")[0] ?? "").trim().split(/\s+/);
  const programs = words.map((word) => word.replace(/.*\//, "").replace(/[\d.]+$/, ""));
  const program = programs.find((word) => word !== "env" && !/^-|=/.test(word)) ?? "";
  return LANGUAGES.find((each) => each.interpreters?.includes(program)) ?? null;
}

/** By id or alias, in any letter case. */
export function languageNamed(name: string): Language | null {
  const wanted = name.toLowerCase();
  return LANGUAGES.find((each) => each.id === wanted || each.aliases?.includes(wanted)) ?? null;
}

export function familyOf(language: Language): Language[] {
  return LANGUAGES.filter((each) => each.family === language.family);
}
