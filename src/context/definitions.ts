import { type CodeSymbol, symbolsOf } from "../syntax/symbols.ts";
import type { CodeFile } from "./code-files.ts";
import { definitionExcerpt, symbolsNamed } from "./excerpts.ts";
import type { Import } from "./imports.ts";
import type { Inquiry } from "./inquiry.ts";
import { knowsType, linkTo, needsImport, ownerOf } from "./links.ts";
import { type Modules, reach } from "./modules.ts";
import { isConstant, isConstructor, isDistinctive, isSearchable, mentions, wordOf } from "./names.ts";
import { isTestPath, nearness, platformOf, sameFolder, stemOf } from "./paths.ts";
import { best, type Snippet } from "./snippet.ts";
import { isOwn, type Use } from "./uses.ts";

interface Wanted extends Use {
  readonly file: CodeFile;
  /** The import that brings in the name or its receiver. */
  readonly via: Import | undefined;
  readonly score: number;
}

const LONGEST_FUNCTION = 40;
const LONGEST_TYPE = 30;
const MOST_CONSTANTS = 6;
const BARREL = /^(index|__init__|mod|lib)$/;

function sameName(a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => name.toLowerCase().replace(/[_-]/g, "")) as [string, string];
  return first.length > 2 && second.length > 2 && (first.endsWith(second) || second.endsWith(first));
}

/** How likely the use means something in that file, before it is read. Under 1 is no evidence at all. */
function evidenceFor({ file, via, receiver }: Wanted, path: string): number {
  const imported = via ? 3 * reach(via, path) : 0;
  const named = receiver && sameName(receiver, stemOf(path)) ? 2 : 0;
  const known = needsImport(path) || !mentions(file.text, stemOf(path)) ? 0 : 1;
  return imported + named + known + linkTo(file, path) + 0.9 * nearness(file.path, path);
}

function couldMean(wanted: Wanted, path: string, symbol: CodeSymbol, unique: boolean): boolean {
  const { file, via, receiver, name } = wanted;
  const owner = ownerOf(symbol.name);
  if (symbol.kind === "variable" && owner && receiver !== owner && !isConstant(name)) return false;
  if (via && reach(via, path) > 0) return receiver !== null || !owner || !needsImport(path);
  // Without brackets, a Ruby name is as likely a local or a column that no code defines.
  const certain = unique && isDistinctive(name) && (wanted.called || via !== undefined || /^[A-Z]/.test(name));
  if (receiver === null && needsImport(path)) return !owner && (via ? certain : sameFolder(file.path, path));
  // A capital says which type it is, unless the member is inherited.
  if (receiver && /^[A-Z][a-z]/.test(receiver) && platformOf(path) !== "go")
    return receiver === owner || (certain && isSearchable(receiver));
  if (!owner) return receiver === null ? certain || linkTo(file, path) > 0 : certain && !needsImport(path);
  if (certain) return true;
  if (receiver === null && symbol.kind === "type") return linkTo(file, path) > 0;
  const seen = knowsType(file, owner);
  return isDistinctive(name)
    ? seen || sameName(receiver ?? "", owner)
    : seen && (isOwn(wanted) ? mentions(file.text, owner) : sameName(receiver ?? "", owner));
}

/** A class's first lines say little. Its constructor tells a caller something, and a record of fields is read whole. */
async function partToShow(file: CodeFile, symbol: CodeSymbol, called: boolean): Promise<CodeSymbol | undefined> {
  const source = await file.source();
  if (symbol.kind !== "type" || !source || symbol.endLine - symbol.line < LONGEST_TYPE) return symbol;
  const methods = symbolsOf(source).filter(({ parent, kind }) => parent === symbol && kind === "method");
  if (methods.length === 0) return symbol;
  return called ? methods.find(({ shortName }) => isConstructor(shortName, symbol.shortName)) : undefined;
}

async function definitionsOf(wanted: Wanted, files: readonly CodeFile[], unique: boolean): Promise<Snippet[]> {
  const snippets: Snippet[] = [];
  for (const file of files) {
    const named = (await symbolsNamed(file, wanted.name)).filter((symbol) =>
      couldMean(wanted, file.path, symbol, unique),
    );
    // Constructors, and Rust's `impl` blocks, repeat the name of their type.
    const type = named.find(({ kind }) => kind === "type");
    for (const symbol of type ? [type] : named.slice(0, 2)) {
      const part = await partToShow(file, symbol, wanted.called);
      if (!part) continue;
      const code = part.kind === "function" || part.kind === "method";
      const excerpt = await definitionExcerpt(file, part, code ? LONGEST_FUNCTION : LONGEST_TYPE);
      // A getter says nothing that its name did not.
      const trivial =
        /^(get|set|is)[A-Z]/.test(wanted.name) && excerpt.endLine - excerpt.line < 4 && !/\(.*\(/s.test(excerpt.text);
      const score =
        (part.kind === "variable" && part.parent ? Math.min(wanted.score, 25) : wanted.score) *
        (excerpt.cut ? 0.8 : 1) *
        0.8 ** snippets.length;
      if (!trivial)
        snippets.push({ ...excerpt, kind: "definition", name: wanted.name, forPaths: [wanted.file.path], score });
    }
    // After a declaration, go on to the implementation if there is only one.
    const declared = unique && named.every(({ kind, hasBody }) => kind !== "type" && !hasBody);
    if (named.length > 0 && !declared) break;
  }
  return snippets;
}

/** The files that the import names, or else that are called after the receiver or the type. */
function filesNamedBy({ file, via, receiver, name }: Wanted, modules: Modules): string[] {
  if (platformOf(file.path) === "go") return [];
  if (via) return modules.filesOf(via, file.path);
  const word = receiver ?? name;
  return needsImport(file.path) || !/^[A-Z][a-z]/.test(word) ? [] : modules.filesCalled(word, file.path);
}

/** A plain word is worth it only with a clue to which of its many definitions is meant. */
function isWorthSearching({ file, name, receiver, via }: Wanted): boolean {
  if (!isSearchable(name)) return false;
  if (isDistinctive(name) || isConstant(name) || via) return true;
  return (
    !isTestPath(file.path) &&
    receiver !== "" &&
    (receiver === null || !/^[A-Z]/.test(receiver) || isSearchable(receiver))
  );
}

function inquiryFor(wanted: Wanted, modules: Modules, order: number): Inquiry {
  const { file, name, via, score } = wanted;
  const direct = filesNamedBy(wanted, modules);
  // A common word costs thousands of hits, and an import that names the file makes them needless.
  const settled =
    direct.length > 0 &&
    (via ? wanted.receiver === null || !isDistinctive(name) : !isDistinctive(name)) &&
    !direct.some((path) => BARREL.test(stemOf(path)));
  return {
    path: file.path,
    line: order,
    score,
    words: !settled && isWorthSearching(wanted) ? [name] : [],
    follow(hitsOf) {
      const defining = new Set(hitsOf(name).definitions.map(({ path }) => path));
      const candidates = [...new Set([...defining, ...direct])]
        .filter((path) => path !== file.path && (isTestPath(file.path) || !isTestPath(path)))
        .map((path) => ({ path, line: 0, score: evidenceFor(wanted, path) }));
      const unique = candidates.length <= 2;
      const likely = candidates.filter((each) => each.score >= 1 || (unique && isDistinctive(name)));
      const paths = best(likely, 2).map(({ path }) => path);
      return {
        paths,
        snippets: (files) =>
          definitionsOf(
            wanted,
            paths.flatMap((path) => files.get(path) ?? []),
            unique,
          ),
      };
    },
  };
}

function worthOf({ name, receiver, called }: Use, imported: boolean, path: string): number {
  // A component in markup is rarely where a defect lies.
  if (/\.[jt]sx$/.test(path) && /^[A-Z][a-z]/.test(name)) return 25;
  // Ruby needs no brackets for a call.
  if (called || (platformOf(path) === "ruby" && isDistinctive(name) && !/^[A-Z]/.test(name))) return imported ? 60 : 50;
  if (isConstant(name)) return 35;
  if (/^[A-Z]/.test(name) && (receiver === null || imported)) return 30;
  return imported && receiver === null ? 30 : 0;
}

/** For the functions, types and constants that a file's new lines use and that it does not define. */
export async function definitionInquiries(file: CodeFile, uses: readonly Use[], modules: Modules): Promise<Inquiry[]> {
  const source = await file.source();
  const own = new Set((source ? symbolsOf(source) : []).map(({ shortName }) => wordOf(shortName)));
  const bound = new Map(file.imports.flatMap((each) => each.names.map((name): [string, Import] => [name, each])));
  const libraries = new Set(file.imports.filter((each) => modules.isLibrary(each, file.path)));
  const receivers = new Set(uses.map(({ receiver }) => receiver));
  const wanted = new Map<string, Wanted>();
  for (const use of uses) {
    const via = bound.get(use.receiver ?? use.name);
    if ((via && libraries.has(via)) || (isOwn(use) && !via && own.has(use.name))) continue;
    const visible =
      via !== undefined || use.receiver !== null || !needsImport(file.path) || platformOf(file.path) === "go";
    // In `Store.open()` it is `open` that matters.
    if (!visible || (!use.called && receivers.has(use.name)) || (!via && !isSearchable(use.name))) continue;
    const score = worthOf(use, via !== undefined, file.path) * (isTestPath(file.path) ? 0.4 : 1);
    if (score > (wanted.get(use.name)?.score ?? 0)) wanted.set(use.name, { ...use, file, via, score });
  }
  const surplus = new Set(
    [...wanted.values()].filter(({ name, called }) => isConstant(name) && !called).slice(MOST_CONSTANTS),
  );
  return [...wanted.values()]
    .filter((each) => !surplus.has(each))
    .map((each, order) => inquiryFor(each, modules, order));
}
