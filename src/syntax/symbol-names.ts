import type { SgNode } from "@ast-grep/napi";
import { childOfKind, kindOf, type Language } from "./language.ts";

export interface Naming {
  readonly name: string;
  /** The node that the symbol covers: for a lambda, the assignment or call that names it. */
  readonly node: SgNode;
  readonly test?: boolean;
}

const PLAIN_NAME = /^[\p{L}_$#@~][\p{L}\p{N}_$.:]*[?!=]?$/u;
const HOLDERS = /^(variable_declarator|pair|(public_)?field_definition|assignment(_expression)?)$/;
const TEST_CALL = /^(RSpec\.|test\.)?[fx]?(describe|context|it|test|specify|suite|scenario)\b|^t\.Run$/;
const TEST_HOOK = /^(test\.)?(before|after)(Each|All)?$/;

export function declaredName(language: Language, node: SgNode): string | null {
  const special = language.nameOf?.(node);
  const name = special === undefined ? node.field("name")?.text() : special;
  return name ? name.replaceAll("::", ".") : null;
}

/** Destructuring and assignments to elements declare no one name. */
export function isPlainName(name: string): boolean {
  return PLAIN_NAME.test(name);
}

function namedByHolder(holder: SgNode): Naming | null {
  const target = holder.field("name") ?? holder.field("key") ?? holder.field("property") ?? holder.field("left");
  const name = target?.text().replace(/^["'$]|["']$|^(this|self|(module\.)?exports)\.|\.prototype\b/g, "");
  return name && isPlainName(name) ? { name, node: holder } : null;
}

/** `it("adds", () => …)` and, outside functions, the likes of `app.get("/cart", () => …)`. */
function namedByCall(call: SgNode, local: boolean): Naming | null {
  const list = call.field("arguments") ?? childOfKind(call, "arguments", "argument_list");
  const head = call.field("function") ?? call.field("method");
  if (!head) return null;
  const receiver = call.field("receiver");
  const callee = `${receiver ? `${receiver.text()}.` : ""}${head.text()}`.replace(/[(`].*/s, "");
  if (!isPlainName(callee)) return null;
  if (TEST_HOOK.test(callee)) return { name: callee, node: call, test: true };
  const first = list?.namedChildren()[0];
  const test = TEST_CALL.test(callee);
  if (!first || (local && !test) || !/string|symbol|^constant$|^scope_resolution$/.test(kindOf(first))) return null;
  const title = first
    .text()
    .replace(/^["'`]|["'`]$/g, "")
    .replace(/\s+/g, " ")
    .slice(0, 80);
  return { name: `${callee}("${title}")`, node: call, test };
}

/** The name that a lambda has from where it stands. `local` says that it is inside another function. */
export function lambdaName(lambda: SgNode, local: boolean): Naming | null {
  const parent = lambda.parent();
  if (!parent) return null;
  const kind = kindOf(parent);
  if (HOLDERS.test(kind)) return namedByHolder(parent);
  if (kind === "export_statement") return { name: lambda.field("name")?.text() ?? "default", node: lambda };
  const call = kind === "call" ? parent : /^argument(s|_list)$/.test(kind) ? parent.parent() : null;
  if (!call) return null;
  const holder = call.parent();
  // `const Cart = memo(() => …)` declares a function, and `const total = items.map(() => …)` does not.
  const wraps = /^(React\.)?(useCallback|memo|forwardRef)$/.test(call.field("function")?.text() ?? "");
  return wraps && holder && HOLDERS.test(kindOf(holder)) ? namedByHolder(holder) : namedByCall(call, local);
}
