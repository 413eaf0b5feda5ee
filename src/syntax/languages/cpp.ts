import type { Language } from "../language.ts";
import { c } from "./c.ts";

export const cpp: Language = {
  ...c,
  id: "cpp",
  name: "C++",
  aliases: ["c++"],
  // A .h file may be either language, and this grammar reads both.
  extensions: ["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "cu", "ino"],
  grammar: { symbol: "tree_sitter_cpp" },
  lambdas: ["lambda_expression"],
  types: [...c.types, "class_specifier", "alias_declaration"],
  nesting: [...c.nesting, "for_range_loop", "try_statement"],
  wrappers: ["template_declaration"],
  contexts: ["void f() { try {} … }", ...c.contexts],
};
