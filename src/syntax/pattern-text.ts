import type { SgNode } from "@ast-grep/napi";
import { parseNow, sigilOf } from "./grammars.ts";
import { kindOf, type Language } from "./language.ts";
import type { RuleObject } from "./literals.ts";
import { syntaxErrorsIn } from "./parse.ts";
import { spanOf } from "./span.ts";
import { spellingsOf } from "./spellings.ts";

export const METAVARIABLE = /(\$\$\$|\$\$?(?=[A-Z_]))([A-Z_][A-Z0-9_]*)?(?![\w$])/g;
const ONLY_METAVARIABLE = /^[$µ]+[A-Z0-9_]*$/;

export function withSigils(language: Language, pattern: string): string {
  return pattern.replace(METAVARIABLE, (whole, dollars: string, name = "") =>
    language.literalVariables?.includes(name) ? whole : sigilOf(language).repeat(dollars.length) + name,
  );
}

/** A metavariable may stand where the grammar wants more than a name, and ast-grep then takes it for all of that. */
function isHarmless(error: SgNode): boolean {
  if (kindOf(error) === ";") return true;
  const whole = [error.parent(), error].find((node) => ONLY_METAVARIABLE.test(node?.text() ?? ""));
  // After another word, as in `defer $F.Close()` read as Python, it is a real error.
  return whole !== undefined && (whole !== error || !/\w$/.test(error.prev()?.text() ?? ""));
}

/** The kind of node that the pattern is in this context. Null if it does not parse there as one node. */
function kindIn(language: Language, context: string, pattern: string, tolerated = isHarmless): string | null {
  const start = context.indexOf("…");
  const end = start + pattern.length;
  const text = fill(context, pattern);
  const root = parseNow(language, text);
  if (!syntaxErrorsIn(root).every(tolerated)) return null;
  let node = root;
  for (;;) {
    const inner = node.namedChildren().find((child) => spanOf(child).start <= start && end <= spanOf(child).end);
    if (!inner) break;
    node = inner;
  }
  const span = spanOf(node);
  if (node === root || span.start !== start || !/^;?\s*$/.test(text.slice(end, span.end))) return null;
  // Several statements in a row are no one piece of code.
  if (/^(statements|statement_list|body_statement)$/.test(kindOf(node))) return null;
  // ast-grep selects the first node of the kind, which must not be one of the context's own.
  const first = root.find({ rule: { kind: kindOf(node) } });
  return first && spanOf(first).start === start ? kindOf(node) : null;
}

function fill(context: string, pattern: string): string {
  return context.replace("…", () => pattern);
}

/** The ast-grep rules that together match what the pattern means. None if it does not parse. */
export function rulesFor(language: Language, written: string): RuleObject[] {
  const pattern = withSigils(language, written.trim());
  if (pattern === "") return [];
  if (ONLY_METAVARIABLE.test(pattern) && pattern.startsWith(sigilOf(language))) return [{ pattern }];
  const main =
    language.contexts.find((context) => kindIn(language, context, pattern, (error) => kindOf(error) === ";")) ??
    language.contexts.find((context) => kindIn(language, context, pattern));
  // Each further reading is a key with a value, or a declaration, and a plain call is none of them.
  const readings = /^[\w$µ.]+\(/.test(pattern) ? [] : Object.entries(language.readings ?? {});
  const further = readings.filter(([kind, context]) => kindIn(language, context, pattern) === kind);
  const contexts = [...(main ? [main] : []), ...further.map(([, context]) => context)];
  const spellings = spellingsOf(language, pattern);
  const rules = spellings.flatMap((spelling) =>
    contexts.flatMap((context) => {
      const selector = kindIn(language, context, spelling);
      return selector ? [{ pattern: { context: fill(context, spelling), selector } }] : [];
    }),
  );
  const bare = main && language.spellings?.includes("bare-call");
  return bare ? [...rules, ...spellings.flatMap((spelling) => bareCall(language, spelling))] : rules;
}

/** Lets `system($A)` match `system "ls"`. */
function bareCall(language: Language, pattern: string): RuleObject[] {
  const [, callee, list] = /^([\wµ.:]+[?!]?)\((.+)\)$/.exec(pattern) ?? [];
  const context = `${callee} ${list}`;
  if (!list || kindIn(language, "…", context) !== "call") return [];
  // With no brackets, a lone metavariable would stand for a whole list of any length.
  const single = /^µ[A-Z_]\w*$/.test(list) ? { not: { has: { nthChild: 2 } } } : {};
  return [{ pattern: { context, selector: "call" }, has: { field: "arguments", regex: "^[^(]", ...single } }];
}

/** Whether a context that the user wrote parses. */
export function contextParses(language: Language, context: string): boolean {
  return syntaxErrorsIn(parseNow(language, context)).every(isHarmless);
}
