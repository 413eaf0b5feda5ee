import { childOfKind, type Language } from "../language.ts";

export const csharp: Language = {
  id: "csharp",
  name: "C#",
  family: "csharp",
  aliases: ["c#", "cs"],
  extensions: ["cs", "csx"],
  grammar: { symbol: "tree_sitter_c_sharp" },
  functions: ["method_declaration", "constructor_declaration", "destructor_declaration", "local_function_statement"],
  lambdas: ["lambda_expression", "anonymous_method_expression", "accessor_declaration", "operator_declaration"],
  types: [
    "class_declaration",
    "interface_declaration",
    "struct_declaration",
    "enum_declaration",
    "record_declaration",
    "delegate_declaration",
  ],
  variables: ["field_declaration", "property_declaration", "enum_member_declaration"],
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
    childOfKind(childOfKind(node, "variable_declaration"), "variable_declarator")?.field("name")?.text(),
  contexts: ["…", "…;", "x = …;", "try {} …", "class C { … }", "… class C {}"],
  readings: { method_declaration: "class C { … }", field_declaration: "class C { … }" },
};
