import type { SgNode } from "@ast-grep/napi";
import { kindOf, type Language } from "../language.ts";

/** The declarators from the outermost to the name: `*f(void)`, `f(void)`, `f`. */
function declaratorsOf(node: SgNode): SgNode[] {
  const wraps = /^(reference|parenthesized)_declarator$/.test(kindOf(node));
  const inner = wraps ? node.namedChildren().at(-1) : node.field("declarator");
  return inner ? [inner, ...declaratorsOf(inner)] : [];
}

export const c: Language = {
  id: "c",
  name: "C",
  family: "c",
  extensions: ["c"],
  grammar: { symbol: "tree_sitter_c" },
  functions: ["function_definition", "preproc_function_def"],
  lambdas: [],
  types: ["struct_specifier", "union_specifier", "enum_specifier", "type_definition"],
  variables: ["declaration", "field_declaration", "preproc_def", "enumerator"],
  comments: ["comment"],
  nesting: ["if_statement", "for_statement", "while_statement", "do_statement", "switch_statement"],
  nameOf: (node) => {
    // `struct point p` only mentions the type, and a typedef names it already.
    if (kindOf(node).endsWith("_specifier") && (!node.field("body") || kindOf(node.parent()) === "type_definition")) {
      return null;
    }
    return declaratorsOf(node).at(-1)?.text();
  },
  parametersOf: (node) =>
    (
      [node, ...declaratorsOf(node)]
        .findLast((each) => each.field("parameters"))
        ?.field("parameters")
        ?.namedChildren() ?? []
    ).filter((each) => each.text() !== "void"),
  contexts: ["void f() { …; }", "…\n"],
};
