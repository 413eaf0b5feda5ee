import type { Account } from "../core/forge.ts";

export interface Command {
  /** In lower case. The caller acts only on verbs that it knows. */
  readonly verb: string;
  /** The rest of the line. */
  readonly argument: string;
}

const FENCED_OR_HIDDEN = /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|<!--[\s\S]*?(?:-->|$(?![\s\S]))/gm;
const ADDRESSED = /^ {0,3}@([\w.-]+(?:\[bot\])?)[:,]?[ \t\u3000\u00a0]+([a-z]+)\b[:：]?(.*)/gim;

/** The first line that starts with `@plumbline VERB`, or with our account's own name. A quote or code is no command. */
export function commandIn(body: string, self: Pick<Account, "login">): Command | null {
  const login = self.login.toLowerCase();
  const names = ["plumbline", login, login.replace("[bot]", "")];
  for (const [, name = "", verb = "", argument = ""] of body.replace(FENCED_OR_HIDDEN, "").matchAll(ADDRESSED)) {
    if (names.includes(name.toLowerCase())) return { verb: verb.toLowerCase(), argument: argument.trim() };
  }
  return null;
}
