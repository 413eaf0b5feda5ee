import { childOfKind, type Language } from "../language.ts";

export const php: Language = {
  id: "php",
  name: "PHP",
  family: "php",
  extensions: ["php", "phtml"],
  interpreters: ["php"],
  grammar: { symbol: "tree_sitter_php" },
  functions: ["function_definition", "method_declaration"],
  lambdas: ["anonymous_function", "arrow_function"],
  types: ["class_declaration", "interface_declaration", "trait_declaration", "enum_declaration"],
  variables: ["const_declaration", "property_declaration", "enum_case"],
  comments: ["comment"],
  nesting: [
    "if_statement",
    "for_statement",
    "foreach_statement",
    "while_statement",
    "do_statement",
    "switch_statement",
    "try_statement",
  ],
  nameOf: (node) =>
    childOfKind(node, "const_element", "property_element")
      ?.find({ rule: { kind: "name" } })
      ?.text(),
  contexts: ["<?php …;", "<?php class C { … }", "<?php try {} …"],
  readings: { array_element_initializer: "<?php […];" },
  spellings: ["quotes"],
  literalVariables: ["_GET", "_POST", "_REQUEST", "_COOKIE", "_SERVER", "_SESSION", "_FILES", "_ENV", "GLOBALS"],
};
