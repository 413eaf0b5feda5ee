import { isMap, isNode, isSeq, type Node, parseDocument, stringify, type YAMLMap, type YAMLSeq } from "yaml";

// The text is spliced, not printed again, so that comments, quotes and layout stay as their authors left them.

const STYLE = { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false };

type Fields = Readonly<Record<string, unknown>>;

function rangeOf(node: unknown): readonly [number, number] {
  const [start = 0, end = 0] = isNode(node) ? (node.range ?? []) : [];
  return [start, end];
}

function columnOf(text: string, offset: number): number {
  return text.slice(text.lastIndexOf("\n", offset) + 1, offset).replace("\uFEFF", "").length;
}

function spliced(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}

/** Where a node's last value ends. Its own range may take in the comments that follow it. */
function endOf(node: unknown): number {
  if (isSeq(node) && !node.flow) return endOf(node.items.at(-1));
  if (isMap(node) && !node.flow) return endOf(node.items.at(-1)?.value ?? node.items.at(-1)?.key);
  return rangeOf(node)[1];
}

function withLines(text: string, after: number, indent: number, lines: string): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const indented = lines.replace(/^(?=.)/gm, " ".repeat(indent)).replaceAll("\n", eol);
  const lineEnd = text.indexOf("\n", after - 1);
  return lineEnd < 0 ? text + (text && eol) + indented : spliced(text, lineEnd + 1, lineEnd + 1, indented);
}

/** Adds the entries of a list to a list, or those of a map to a map. */
function extended(text: string, node: YAMLSeq | YAMLMap, entries: unknown): string {
  const [start] = rangeOf(node);
  if (node.flow) {
    const last = isMap(node) ? node.items.at(-1)?.value : node.items.at(-1);
    const at = last ? rangeOf(last)[1] : start + 1;
    return spliced(text, at, at, (last ? ", " : "") + JSON.stringify(entries).slice(1, -1));
  }
  return withLines(text, endOf(node), columnOf(text, start), stringify(entries, STYLE));
}

/** A value that is inherited or aliased is written out in full. */
function appended(text: string, map: YAMLMap, [key = "", ...rest]: readonly string[], fields: Fields): string | null {
  const wanted = fields[key];
  const pair = map.items.find((each) => String(each.key) === key);
  if (!pair) return extended(text, map, { [key]: wanted });
  const { value } = pair;
  if (isSeq(value)) return Array.isArray(wanted) ? extended(text, value, wanted.slice(-1)) : null;
  if (isMap(value)) return rest.length > 0 ? appended(text, value, rest, wanted as Fields) : null;
  const [start, end] = rangeOf(value);
  if (start < end) return spliced(text, start, end, JSON.stringify(wanted));
  const [keyStart, keyEnd] = rangeOf(pair.key);
  return withLines(text, keyEnd, columnOf(text, keyStart) + 2, stringify(wanted, STYLE));
}

function rootOf(text: string): Node | null {
  return parseDocument(text, { logLevel: "silent" }).contents;
}

/** `wanted` is the rule with one more item in its list at `keys`. Null if the file has no such rule. */
export function appendInRule(text: string, wanted: Fields, keys: readonly string[]): string | null {
  const root = rootOf(text);
  const rules = isMap(root) ? root.get("rules", true) : root;
  const rule = isSeq(rules) ? rules.items.find((item) => isMap(item) && item.get("id") === wanted.id) : null;
  return isMap(rule) ? appended(text, rule, keys, wanted) : null;
}

export function appendRule(text: string, rule: unknown): string | null {
  const root = rootOf(text);
  if (isSeq(root)) return extended(text, root, [rule]);
  if (isMap(root)) return appended(text, root, ["rules"], { rules: [rule] });
  return withLines(text, text.length, 0, stringify({ rules: [rule] }, STYLE));
}
