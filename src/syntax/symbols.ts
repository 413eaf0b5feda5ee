import type { SgNode } from "@ast-grep/napi";
import { countWhile } from "../core/lists.ts";
import { childOfKind, kindOf, type Language } from "./language.ts";
import { encloses, type Span, spanOf } from "./span.ts";
import { declaredName, isPlainName, lambdaName, type Naming } from "./symbol-names.ts";
import { loadTree, nodesOfKinds, type Source } from "./trees.ts";

/** Its span takes in its decorators. */
export interface CodeSymbol extends Span {
  /** With the symbols around it: `Cart.total`, or `describe("cart").it("adds")`. */
  readonly name: string;
  readonly shortName: string;
  /** A `variable` is a field or constant, never a local. */
  readonly kind: "function" | "method" | "test" | "type" | "variable";
  /** From after the decorators to where the body starts, or to the end if it has none. */
  readonly header: Span;
  readonly hasBody: boolean;
  readonly parent: CodeSymbol | null;
}

export interface FunctionSpan extends Span {
  /** Null if it has no name. */
  readonly symbol: CodeSymbol | null;
}

interface Structure {
  readonly symbols: readonly CodeSymbol[];
  readonly functions: readonly FunctionSpan[];
}

const structures = new WeakMap<Source, Structure>();
const BODIES = ["function_body", "class_body", "enum_class_body", "struct_type", "interface_type", "object_type"];
const ANNOTATIONS = /^(?:\s*(?:@(?!interface\b)[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?|#?\[[^\n]*\](?=\s*\n)))+\s*/;

function bodyOf(node: SgNode): SgNode | undefined {
  return node.field("body") ?? childOfKind(node, ...BODIES);
}

/** Grows a declaration to its `export`, `const` and decorators. */
function wholeSpan(language: Language, node: SgNode): Span {
  let outer = node;
  while (language.wrappers) {
    const parent = outer.parent();
    if (!parent || !language.wrappers.includes(kindOf(parent))) break;
    // `const a = 1, b = 2` belongs to neither.
    if (outer.prev()?.text() === "," || outer.next()?.text() === ",") break;
    outer = parent;
  }
  let first = outer;
  while (language.decorators?.includes(kindOf(first.prev()))) first = first.prev() as SgNode;
  const span = spanOf(outer);
  if (first === outer) return span;
  const { line, start } = spanOf(first);
  return { ...span, line, start };
}

function headerOf(text: string, whole: Span, body: SgNode | undefined): Span {
  const bodyStart = body ? spanOf(body).start : whole.end;
  const head = text.slice(whole.start, bodyStart);
  const annotations = ANNOTATIONS.exec(head)?.[0] ?? "";
  const line = whole.line + annotations.split("\n").length - 1;
  // Where blocks go by indentation, comments can stand between the header and the body.
  const own = head
    .slice(annotations.length)
    .replace(/(\n[ \t]*#[^\n]*)+\s*$/, "")
    .trimEnd();
  const start = whole.start + annotations.length;
  return { line, endLine: line + own.split("\n").length - 1, start, end: start + own.length };
}

function symbolFor(source: Source, node: SgNode, naming: Naming, parent: CodeSymbol | null): CodeSymbol {
  const { language, text } = source;
  const span = wholeSpan(language, naming.node);
  const body = bodyOf(node);
  const shortName = naming.name.endsWith(")") ? naming.name : naming.name.replace(/.*\./s, "");
  let kind: CodeSymbol["kind"] = parent?.kind === "type" || shortName !== naming.name ? "method" : "function";
  if (naming.test) kind = "test";
  else if (language.types.includes(kindOf(node))) kind = "type";
  else if (language.variables.includes(kindOf(node))) kind = "variable";
  const name = parent ? `${parent.name}.${naming.name}` : naming.name;
  return { ...span, name, shortName, kind, header: headerOf(text, span, body), hasBody: body !== undefined, parent };
}

function namingOf(language: Language, node: SgNode, kind: string, local: boolean): Naming | null {
  if (language.lambdas.includes(kind)) return lambdaName(node, local);
  const variable = language.variables.includes(kind);
  if (variable && local) return null;
  const name = declaredName(language, node);
  return name && (!variable || isPlainName(name)) ? { name, node } : null;
}

function readStructure(source: Source): Structure {
  const { functions: named, lambdas, types, variables } = source.language;
  const symbols: CodeSymbol[] = [];
  const functions: FunctionSpan[] = [];
  let outermost: Span | undefined;
  for (const node of nodesOfKinds(source, [...named, ...lambdas, ...types, ...variables])) {
    // Some keywords, such as `class`, have the same kind as what they start.
    if (!node.isNamed()) continue;
    const kind = kindOf(node);
    const span = spanOf(node);
    const local = outermost !== undefined && encloses(outermost, span);
    const naming = namingOf(source.language, node, kind, local);
    let symbol: CodeSymbol | null = null;
    if (naming) {
      let parent = symbols.at(-1) ?? null;
      // `const f = () => …` was taken for a variable a moment ago.
      if (naming.node !== node && parent?.kind === "variable" && variables.includes(kindOf(naming.node))) {
        if (parent.start === wholeSpan(source.language, naming.node).start) parent = symbols.pop()?.parent ?? null;
      }
      while (parent && !encloses(parent, span)) parent = parent.parent;
      symbol = symbolFor(source, node, naming, parent);
      symbols.push(symbol);
    }
    if (named.includes(kind) || lambdas.includes(kind)) {
      functions.push({ ...span, symbol });
      if (!local) outermost = span;
    }
  }
  return { symbols, functions };
}

function structureOf(source: Source): Structure {
  return structures.getOrInsertComputed(source, readStructure);
}

/** Reads the symbols, which outlast the tree, so that no later question about them needs a parse. */
export async function loadSymbols(source: Source): Promise<void> {
  if (structures.has(source)) return;
  await loadTree(source);
  structureOf(source);
}

/** In file order, each before those inside it. */
export function symbolsOf(source: Source): readonly CodeSymbol[] {
  return structureOf(source).symbols;
}

/** Every function, with or without a name, each before those inside it. */
export function functionsOf(source: Source): readonly FunctionSpan[] {
  return structureOf(source).functions;
}

/** The innermost symbol that holds the line. */
export function symbolAt(source: Source, line: number): CodeSymbol | null {
  const symbols = symbolsOf(source);
  let symbol = symbols[countWhile(symbols, (each) => each.line <= line) - 1] ?? null;
  while (symbol && symbol.endLine < line) symbol = symbol.parent;
  return symbol;
}
