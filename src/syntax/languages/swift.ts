import { kindOf, type Language } from "../language.ts";

export const swift: Language = {
  id: "swift",
  name: "Swift",
  family: "swift",
  extensions: ["swift"],
  interpreters: ["swift"],
  grammar: { symbol: "tree_sitter_swift" },
  functions: ["function_declaration", "init_declaration", "protocol_function_declaration"],
  lambdas: ["lambda_literal", "computed_property", "deinit_declaration"],
  types: ["class_declaration", "protocol_declaration", "typealias_declaration"],
  variables: ["property_declaration", "enum_entry"],
  comments: ["comment", "multiline_comment"],
  nesting: [
    "if_statement",
    "guard_statement",
    "for_statement",
    "while_statement",
    "repeat_while_statement",
    "switch_statement",
    "do_statement",
  ],
  parametersOf: (node) => node.namedChildren().filter((each) => kindOf(each) === "parameter"),
  contexts: ["…\n", "class C {\n…\n}", "do {} …\n"],
};
