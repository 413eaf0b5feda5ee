import type { Language } from "../language.ts";

export const python: Language = {
  id: "python",
  name: "Python",
  family: "python",
  aliases: ["py"],
  extensions: ["py", "pyi", "pyw"],
  interpreters: ["python", "pypy"],
  grammar: { symbol: "tree_sitter_python" },
  functions: ["function_definition"],
  lambdas: ["lambda"],
  types: ["class_definition"],
  variables: ["assignment"],
  comments: ["comment"],
  nesting: ["if_statement", "for_statement", "while_statement", "try_statement", "with_statement", "match_statement"],
  wrappers: ["decorated_definition"],
  nameOf: (node) => node.field("left")?.text(),
  parametersOf: (node) =>
    (node.field("parameters")?.namedChildren() ?? []).filter((each) => !/^(self|cls)\b|^[*/]$/.test(each.text())),
  plainCalls: true,
  contexts: ["…", "try:\n  pass\n…", "…\ndef f(): pass"],
  readings: { keyword_argument: "f(…)", pair: "{…}" },
  spellings: ["quotes"],
};
