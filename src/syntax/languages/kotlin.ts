import { childOfKind, kindOf, type Language } from "../language.ts";

// This grammar has no fields, so parts are found by their kind.
export const kotlin: Language = {
  id: "kotlin",
  name: "Kotlin",
  family: "kotlin",
  aliases: ["kt"],
  extensions: ["kt", "kts"],
  grammar: { symbol: "tree_sitter_kotlin" },
  functions: ["function_declaration", "secondary_constructor"],
  lambdas: ["lambda_literal", "anonymous_function", "anonymous_initializer", "getter", "setter"],
  types: ["class_declaration", "object_declaration", "type_alias"],
  variables: ["property_declaration", "enum_entry"],
  comments: ["line_comment", "multiline_comment"],
  nesting: [
    "if_expression",
    "for_statement",
    "while_statement",
    "do_while_statement",
    "when_expression",
    "try_expression",
  ],
  nameOf: (node) =>
    kindOf(node) === "secondary_constructor"
      ? "constructor"
      : childOfKind(childOfKind(node, "variable_declaration") ?? node, "simple_identifier", "type_identifier")?.text(),
  parametersOf: (node) =>
    (childOfKind(node, "function_value_parameters", "lambda_parameters")?.namedChildren() ?? []).filter((each) =>
      ["parameter", "variable_declaration"].includes(kindOf(each)),
    ),
  contexts: ["…\n", "class C {\n…\n}", "try {} …\n"],
};
