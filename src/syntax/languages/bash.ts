import type { Language } from "../language.ts";

export const bash: Language = {
  id: "bash",
  name: "Bash",
  family: "bash",
  aliases: ["sh", "shell"],
  extensions: ["sh", "bash", "bats", "ksh", "zsh"],
  fileNames: [".bashrc", ".bash_profile", ".profile"],
  interpreters: ["sh", "bash", "dash", "ash", "ksh", "zsh"],
  grammar: { symbol: "tree_sitter_bash" },
  functions: ["function_definition"],
  lambdas: [],
  types: [],
  variables: ["variable_assignment"],
  comments: ["comment"],
  nesting: ["if_statement", "for_statement", "c_style_for_statement", "while_statement", "case_statement"],
  contexts: ["…"],
};
