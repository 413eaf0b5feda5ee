import type { Language } from "../language.ts";

export const go: Language = {
  id: "go",
  name: "Go",
  family: "go",
  aliases: ["golang"],
  extensions: ["go"],
  grammar: { symbol: "tree_sitter_go" },
  functions: ["function_declaration", "method_declaration", "method_elem"],
  lambdas: ["func_literal"],
  types: ["type_spec", "type_alias"],
  variables: ["const_spec", "var_spec", "field_declaration"],
  comments: ["comment"],
  nesting: [
    "if_statement",
    "for_statement",
    "expression_switch_statement",
    "type_switch_statement",
    "select_statement",
  ],
  nameOf: (node) => {
    const receiver = node.field("receiver")?.find({ rule: { kind: "type_identifier" } });
    return receiver ? `${receiver.text()}.${node.field("name")?.text()}` : undefined;
  },
  // `a, b int` is one node and two parameters.
  parametersOf: (node) =>
    (node.field("parameters")?.namedChildren() ?? []).flatMap((group) =>
      group.field("name") ? group.fieldChildren("name").filter((name) => name.isNamed()) : [group],
    ),
  plainCalls: true,
  contexts: ["func _() {\n…\n}", "…\n"],
  readings: { keyed_element: "var _ = T{…}\n" },
};
