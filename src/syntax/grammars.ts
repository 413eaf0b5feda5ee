import type { SgNode } from "@ast-grep/napi";
import { messageOf, PlumblineError } from "../core/error.ts";
import { libraryPathOf, loadEngine } from "./grammar-libraries.ts";
import type { Language } from "./language.ts";
import { LANGUAGES } from "./languages.ts";

/** Why each grammar that could not be registered could not. */
let failures: Map<string, unknown> | undefined;

/** What stands for `$` in a metavariable, since most grammars do not allow `$` in a name. */
export function sigilOf(language: Language): string {
  return "builtIn" in language.grammar ? "$" : "µ";
}

/** ast-grep aborts the process on a library that it cannot open, so Node tries it first. */
function checkLibrary(path: string): void {
  try {
    process.dlopen({ exports: {} }, path);
  } catch (error) {
    // It opened, and Node found that it is no addon.
    if (!messageOf(error).includes("did not self-register")) throw error;
  }
}

/** Only the first registration in a process counts, so it names every pack. */
function registerPacks(): Map<string, unknown> {
  const failed = new Map<string, unknown>();
  const packs = LANGUAGES.flatMap((language) => {
    if ("builtIn" in language.grammar) return [];
    try {
      const libraryPath = libraryPathOf(language.id);
      checkLibrary(libraryPath);
      // With the two characters alike, ast-grep leaves `$` alone, which PHP and Bash patterns need.
      const sigils = { metaVarChar: sigilOf(language), expandoChar: sigilOf(language) };
      return [[language.id, { libraryPath, languageSymbol: language.grammar.symbol, extensions: [], ...sigils }]];
    } catch (error) {
      failed.set(language.id, error);
      return [];
    }
  });
  loadEngine().registerDynamicLanguage(Object.fromEntries(packs));
  return failed;
}

/** The engine's name for a grammar that is ready for use. */
function grammarOf(language: Language): string {
  try {
    loadEngine();
    if ("builtIn" in language.grammar) return language.grammar.builtIn;
    failures ??= registerPacks();
    if (failures.has(language.id)) throw failures.get(language.id);
    return language.id;
  } catch (cause) {
    throw new PlumblineError(
      `The ${language.name} grammar cannot be loaded: ${messageOf(cause).split("\n")[0]}`,
      "Install Plumbline again, on Linux with glibc (not Alpine), macOS or Windows x64.",
      { cause },
    );
  }
}

export function parseNow(language: Language, text: string): SgNode {
  const grammar = grammarOf(language);
  return loadEngine().parse(grammar, text).root();
}

export async function parseInBackground(language: Language, text: string): Promise<SgNode> {
  const grammar = grammarOf(language);
  return (await loadEngine().parseAsync(grammar, text)).root();
}
