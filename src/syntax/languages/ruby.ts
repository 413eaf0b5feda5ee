import { kindOf, type Language } from "../language.ts";

export const ruby: Language = {
  id: "ruby",
  name: "Ruby",
  family: "ruby",
  aliases: ["rb"],
  extensions: ["rb", "rake", "gemspec", "ru"],
  fileNames: ["gemfile", "rakefile"],
  interpreters: ["ruby"],
  grammar: { symbol: "tree_sitter_ruby" },
  functions: ["method", "singleton_method"],
  lambdas: ["do_block", "block"],
  types: ["class", "module"],
  variables: ["assignment"],
  comments: ["comment"],
  nesting: ["if", "unless", "while", "until", "for", "case", "case_match", "begin"],
  nameOf: (node) => (kindOf(node) === "assignment" ? node.field("left")?.text() : undefined),
  contexts: ["…", "begin\n…\nend"],
  readings: { pair: "f(…)" },
  spellings: ["quotes", "bare-call"],
};
