import type { SgNode } from "@ast-grep/napi";
import type { LineRange } from "../core/change.ts";
import { kindOf, type Language } from "./language.ts";
import { encloses, type Span, spanOf } from "./span.ts";
import { functionsOf, symbolAt } from "./symbols.ts";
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

type Inside = Pick<FunctionMetrics, "parameters" | "nesting">;

/** In the order of `functionsOf`. */
function insidesOf(source: Source): Inside[] {
  const { language, text } = source;
  const measured: { parameters: number; nesting: number }[] = [];
  const open: { span: Span; depth: number; owner: { nesting: number } }[] = [];
  for (const node of nodesOfKinds(source, [...language.functions, ...language.lambdas, ...language.nesting])) {
    if (!node.isNamed()) continue;
    const span = spanOf(node);
    let around = open.at(-1);
    for (; around && !encloses(around.span, span); around = open.at(-1)) open.pop();
    if (!language.nesting.includes(kindOf(node))) {
      const owner = { parameters: parameterCount(language, node), nesting: 0 };
      measured.push(owner);
      open.push({ span, depth: 0, owner });
    } else if (around) {
      const chained = /\belse[ \t]+if$/.test(text.slice(Math.max(0, span.start - 12), span.start + 2));
      const depth = around.depth + (chained ? 0 : 1);
      around.owner.nesting = Math.max(around.owner.nesting, depth);
      open.push({ span, depth, owner: around.owner });
    }
  }
  return measured;
}

/** For every function but those that only group tests. Parameters and nesting cost a second pass, made when first read. */
export function metricsOf(source: Source): FunctionMetrics[] {
  const spans = functionsOf(source);
  const suites = new Set(
    spans.flatMap(({ symbol }) => (symbol?.kind === "test" && symbol.parent?.kind === "test" ? [symbol.parent] : [])),
  );
  let insides: Inside[] | undefined;
  const inside = (index: number): Inside => {
    insides ??= insidesOf(source);
    return insides[index] as Inside;
  };
  return spans.flatMap(({ symbol, endLine, ...span }, index) => {
    if (symbol && suites.has(symbol)) return [];
    const line = symbol?.header.line ?? span.line;
    return {
      name: (symbol ?? symbolAt(source, line))?.name ?? "(anonymous)",
      line,
      endLine,
      length: endLine - line + 1,
      get parameters(): number {
        return inside(index).parameters;
      },
      get nesting(): number {
        return inside(index).nesting;
      },
    };
  });
}
