import { kindOf, type Language } from "../language.ts";

export const rust: Language = {
  id: "rust",
  name: "Rust",
  family: "rust",
  aliases: ["rs"],
  extensions: ["rs"],
  grammar: { symbol: "tree_sitter_rust" },
  functions: ["function_item", "function_signature_item", "macro_definition"],
  lambdas: ["closure_expression"],
  types: ["struct_item", "enum_item", "union_item", "trait_item", "impl_item", "type_item", "mod_item"],
  variables: ["const_item", "static_item", "field_declaration", "enum_variant"],
  comments: ["line_comment", "block_comment"],
  nesting: ["if_expression", "for_expression", "while_expression", "loop_expression", "match_expression"],
  decorators: ["attribute_item"],
  nameOf: (node) => {
    if (kindOf(node) === "mod_item" && !node.field("body")) return null;
    if (kindOf(node) !== "impl_item") return undefined;
    const type = node.field("type");
    return (type?.find({ rule: { kind: "type_identifier" } }) ?? type)?.text();
  },
  parametersOf: (node) =>
    (node.field("parameters")?.namedChildren() ?? []).filter(
      (each) => !["self_parameter", "attribute_item"].includes(kindOf(each)),
    ),
  contexts: ["fn f() { … }", "fn f() { …; }", "…", "match x { … }"],
};
