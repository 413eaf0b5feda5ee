import type { Language } from "../language.ts";

export const java: Language = {
  id: "java",
  name: "Java",
  family: "java",
  extensions: ["java"],
  grammar: { symbol: "tree_sitter_java" },
  functions: ["method_declaration", "constructor_declaration", "compact_constructor_declaration"],
  lambdas: ["lambda_expression"],
  types: [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
  ],
  variables: ["field_declaration", "constant_declaration", "enum_constant"],
  comments: ["line_comment", "block_comment"],
  nesting: [
    "if_statement",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "do_statement",
    "switch_expression",
    "try_statement",
    "try_with_resources_statement",
  ],
  nameOf: (node) => node.field("declarator")?.field("name")?.text(),
  plainCalls: true,
  contexts: ["…", "…;", "x = …;", "try {} …", "class C { … }", "… class C {}"],
  readings: { field_declaration: "class C { …; }" },
};
