import type { SgNode } from "@ast-grep/napi";
import type { LineRange } from "../core/change.ts";
import { kindOf, type Language } from "./language.ts";
import { encloses, type Span, spanOf } from "./span.ts";
import { type FunctionSpan, functionsOf, symbolAt } from "./symbols.ts";
import { nodesOfKinds, type Source } from "./trees.ts";

/** Its range runs from the header, after any decorators, to the end. */
export interface FunctionMetrics extends LineRange {
  /** For a function with no name, that of the symbol around it. */
  readonly name: string;
  /** In lines. */
  readonly length: number;
  /** Without `self` or a receiver. */
  readonly parameters: number;
  /** The deepest stack of control structures. `else if` adds no level, and an inner function is counted apart. */
  readonly nesting: number;
}

function parameterCount(language: Language, node: SgNode): number {
  const list = node.field("parameters") ?? node.field("parameter");
  // In `x => …` the list is the parameter.
  const bare = list?.isLeaf() && !language.parametersOf;
  const parameters = bare ? [list] : (language.parametersOf?.(node) ?? list?.namedChildren() ?? []);
  return parameters.filter((each) => !language.comments.includes(kindOf(each))).length;
}

/** For every function but those that only group tests. */
export function metricsOf(source: Source): FunctionMetrics[] {
  const { language, text } = source;
  const spans = functionsOf(source);
  const measured: { span: FunctionSpan; parameters: number; nesting: number }[] = [];
  const open: { span: Span; depth: number; owner: { nesting: number } }[] = [];
  for (const node of nodesOfKinds(source, [...language.functions, ...language.lambdas, ...language.nesting])) {
    if (!node.isNamed()) continue;
    const span = spanOf(node);
    let around = open.at(-1);
    for (; around && !encloses(around.span, span); around = open.at(-1)) open.pop();
    if (!language.nesting.includes(kindOf(node))) {
      const owner = {
        span: spans[measured.length] as FunctionSpan,
        parameters: parameterCount(language, node),
        nesting: 0,
      };
      measured.push(owner);
      open.push({ span, depth: 0, owner });
    } else if (around) {
      const chained = /\belse[ \t]+if$/.test(text.slice(Math.max(0, span.start - 12), span.start + 2));
      const depth = around.depth + (chained ? 0 : 1);
      around.owner.nesting = Math.max(around.owner.nesting, depth);
      open.push({ span, depth, owner: around.owner });
    }
  }
  const suites = new Set(
    spans.flatMap(({ symbol }) => (symbol?.kind === "test" && symbol.parent?.kind === "test" ? [symbol.parent] : [])),
  );
  return measured
    .filter(({ span }) => !span.symbol || !suites.has(span.symbol))
    .map(({ span, parameters, nesting }) => {
      const line = span.symbol?.header.line ?? span.line;
      const name = (span.symbol ?? symbolAt(source, line))?.name ?? "(anonymous)";
      return { name, line, endLine: span.endLine, length: span.endLine - line + 1, parameters, nesting };
    });
}
