import type { SgNode } from "@ast-grep/napi";

/** What one grammar calls things. Lists hold tree-sitter node kinds. */
export interface Language {
  /** Lower case, as users write it in a rule. */
  readonly id: string;
  readonly name: string;
  /** Languages of one family share rules and call one another: a TypeScript rule covers TSX and JavaScript. */
  readonly family: string;
  readonly aliases?: readonly string[];
  /** Lower case, with no dot. */
  readonly extensions: readonly string[];
  readonly fileNames?: readonly string[];
  /** Programs that a `#!` line may name, without a version. */
  readonly interpreters?: readonly string[];
  /** One that ast-grep has built in, or the function that the pack `@ast-grep/lang-ID` exports. */
  readonly grammar: { readonly builtIn: string } | { readonly symbol: string };

  readonly functions: readonly string[];
  /** Functions that take their name, if any, from where they stand. */
  readonly lambdas: readonly string[];
  /** Classes, interfaces, enums, aliases and modules. */
  readonly types: readonly string[];
  /** Fields and constants. Those inside a function are left out. */
  readonly variables: readonly string[];
  readonly comments: readonly string[];
  /** Control structures that count as a level of nesting. */
  readonly nesting: readonly string[];
  /** Parents that belong to a declaration's range, such as `export` or a decorator list. */
  readonly wrappers?: readonly string[];
  /** Earlier siblings that belong to it. */
  readonly decorators?: readonly string[];
  /** For nodes whose `name` field does not tell. Null means that it declares nothing; undefined leaves it to the field. */
  readonly nameOf?: (node: SgNode) => string | null | undefined;
  /** For functions whose `parameters` field does not tell. */
  readonly parametersOf?: (node: SgNode) => readonly SgNode[];

  /** Code around a pattern, which stands at `…`. The first in which it parses says what it is. */
  readonly contexts: readonly string[];
  /** Further readings, by node kind: `verify=False` is an assignment, and also a keyword argument. */
  readonly readings?: Readonly<Record<string, string>>;
  /** Ways of writing the same code, all of which a pattern matches. */
  readonly spellings?: readonly ("quotes" | "optional-chain" | "bare-call")[];
  /** A call ends at its closing bracket, and takes no block after it. Its strings and comments are like C's or Python's. */
  readonly plainCalls?: boolean;
  /** Variables that look like metavariables. */
  readonly literalVariables?: readonly string[];
}

export function childOfKind(node: SgNode | null | undefined, ...kinds: string[]): SgNode | undefined {
  return node?.namedChildren().find((child) => kinds.includes(kindOf(child)));
}

export function kindOf(node: SgNode | null | undefined): string {
  return node ? String(node.kind()) : "";
}
