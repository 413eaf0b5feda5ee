import { posix } from "node:path";
import type { LineRange } from "../core/change.ts";
import { wordsIn } from "./names.ts";
import { platformOf } from "./paths.ts";

export interface Import extends LineRange {
  /** With slashes. From the repository's root if `relative`, and otherwise as written. */
  readonly module: string;
  readonly relative: boolean;
  /** The names that it brings in, with their aliases. */
  readonly names: readonly string[];
  /** False if it loads nothing when the file is loaded: it is for types only, or inside a function. */
  readonly eager: boolean;
}

// Read with regular expressions, because following imports touches far more files than there is time to parse.
const FORMS: Readonly<Record<string, readonly RegExp[]>> = {
  javascript: [
    /^(?:import|export)\b(?<names>(?:[\w$*, \t]|\{[^{}]{0,4000}\}){0,200}?)\s*(?:from\s*)?["'](?<module>[^"'\n]+)["']/gm,
    /^[ \t]*(?:(?:const|let|var|import)\s(?<names>[\w$ ]+|\s*\{[^{}]{0,2000}\}\s*)=\s*)?require\(["'](?<module>[^"'\n]+)["']\)/gm,
  ],
  python: [
    /^[ \t]*from +(?<module>[\w.]+) +import +(?<names>\([^()]*\)|(?:\\\n|[^\n#])+)/gm,
    /^[ \t]*import +(?<module>[\w.]+)(?: +as +(?<names>\w+))?/gm,
  ],
  go: [/^(?:import +|[ \t]+)(?:(?!return )(?<names>[\w.]+) +)?"(?<module>[\w./~-]+)"[ \t]*(?:\/\/.*)?$/gm],
  java: [/^import +(?:static +)?(?<module>\w+(?:\.\w+)*)(?: +as +(?<names>\w+))?/gm],
  rust: [/^[ \t]*(?:pub(?:\(\w+\))? +)?use +(?<module>\w+(?:::\w+)*)(?<names>[^;]{0,4000});/gm],
  c: [/^[ \t]*#[ \t]*include *["<](?<module>[^">\n]+)/gm],
  csharp: [/^using +(?:static +)?(?<module>[\w.]+);/gm],
  php: [/^use +(?:function +)?(?<module>\w+(?:\\\w+)*)(?<names>[^;]{0,2000});/gm],
  ruby: [/^[ \t]*require(?:_relative|_dependency)?[ (]["'](?<module>[^"'\n]+)/gm],
};

export function withoutExtension(path: string): string {
  return path.replace(/(\.d)?\.([cm]?[jt]sx?|pyi?|go|java|kts?|rs|[ch](pp|xx)?|cc|hh|cs|php|rb)$/i, "");
}

function moduleOf(
  path: string,
  platform: string,
  written: string,
  statement: string,
): Pick<Import, "module" | "relative"> {
  let module = written;
  if (["javascript", "c", "ruby"].includes(platform)) module = withoutExtension(written);
  else if (platform !== "go") {
    const dots = /^\.*/.exec(written)?.[0].length ?? 0;
    module = (dots > 0 ? `./${"../".repeat(dots - 1)}` : "") + written.slice(dots).replace(/\.|::|\\/g, "/");
  }
  const relative = /^\.\.?(\/|$)/.test(module) || statement.includes("require_relative");
  return { module: relative ? posix.join(posix.dirname(path), module).replace(/\/$/, "") : module, relative };
}

function isEager(statement: string): boolean {
  const everyNameIsAType = /^\w+\s*\{(\s*type\s[^,}]+,?)+\s*\}/.test(statement);
  return !/^\s|^(import|export)\s+type\s/.test(statement) && !everyNameIsAType;
}

/** In file order. */
export function importsIn(path: string, text: string): Import[] {
  const platform = platformOf(path) ?? "";
  const found = (FORMS[platform] ?? []).flatMap((form) => [...text.matchAll(form)]).sort((a, b) => a.index - b.index);
  let line = 1;
  let counted = 0;
  return found.flatMap(({ 0: statement, groups, index }) => {
    // `export default "text"` has the shape of an import.
    if (statement.startsWith("export") && !/\bfrom\s*["']/.test(statement)) return [];
    line += text.slice(counted, index).split("\n").length - 1;
    counted = index;
    const written = groups?.module ?? "";
    const listed = wordsIn(groups?.names ?? "").filter((word) => !["as", "type", "self"].includes(word));
    const implied =
      platform === "python" ? wordsIn(written).slice(0, 1) : wordsIn(written.replace(/[/.]v\d+$/, "")).slice(-1);
    const names = listed.length > 0 || ["javascript", "c", "ruby"].includes(platform) ? listed : implied;
    const endLine = line + statement.split("\n").length - 1;
    return [{ line, endLine, ...moduleOf(path, platform, written, statement), names, eager: isEager(statement) }];
  });
}
