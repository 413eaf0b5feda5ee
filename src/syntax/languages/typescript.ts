import type { Language } from "../language.ts";
import { javascript } from "./javascript.ts";

export const typescript: Language = {
  ...javascript,
  id: "typescript",
  name: "TypeScript",
  aliases: ["ts"],
  extensions: ["ts", "mts", "cts"],
  interpreters: ["ts-node", "tsx", "deno", "bun"],
  grammar: { builtIn: "TypeScript" },
  functions: [...javascript.functions, "function_signature", "method_signature", "abstract_method_signature"],
  types: [
    ...javascript.types,
    "abstract_class_declaration",
    "interface_declaration",
    "enum_declaration",
    "type_alias_declaration",
    "internal_module",
  ],
  variables: ["variable_declarator", "public_field_definition", "property_signature"],
  readings: { pair: "({ … })" },
};

export const tsx: Language = {
  ...typescript,
  id: "tsx",
  name: "TSX",
  aliases: [],
  extensions: ["tsx"],
  interpreters: [],
  grammar: { builtIn: "Tsx" },
  readings: { ...javascript.readings },
};
