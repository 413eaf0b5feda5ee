import { isMap, isNode, isSeq, type Node, parseDocument, stringify, type YAMLMap, type YAMLSeq } from "yaml";

// The text is spliced, not printed again, so that comments, quotes and layout stay as their authors left them.

const STYLE = { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false };

function nested(keys: readonly string[], value: unknown): unknown {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value);
}

function rangeOf(node: unknown): readonly [number, number] {
  const [start = 0, end = 0] = isNode(node) ? (node.range ?? []) : [];
  return [start, end];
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
  const indent = text.slice(text.lastIndexOf("\n", start) + 1, start).replace("\uFEFF", "").length;
  return withLines(text, endOf(node), indent, stringify(entries, STYLE));
}

function appended(text: string, map: YAMLMap, keys: readonly string[], list: readonly unknown[]): string | null {
  const [key, ...rest] = keys;
  const pair = map.items.find((each) => String(each.key) === key);
  if (!pair) return extended(text, map, nested(keys, list));
  const { value } = pair;
  if (rest.length === 0 && isSeq(value)) return extended(text, value, list.slice(-1));
  if (isMap(value)) return rest.length > 0 ? appended(text, value, rest, list) : null;
  const [start, end] = rangeOf(value);
  if (start < end) return spliced(text, start, end, JSON.stringify(nested(rest, list)));
  const [keyStart, keyEnd] = rangeOf(pair.key);
  const indent = keyStart - text.lastIndexOf("\n", keyStart) + 1;
  return withLines(text, keyEnd, indent, stringify(nested(rest, list), STYLE));
}

function rootOf(text: string): Node | null {
  return parseDocument(text, { logLevel: "silent" }).contents;
}

/** `list` is the value wanted at `keys`: what is there now, and one more item. Null if the file has no such rule. */
export function appendInRule(
  text: string,
  id: string,
  keys: readonly string[],
  list: readonly unknown[],
): string | null {
  const root = rootOf(text);
  const rules = isMap(root) ? root.get("rules", true) : root;
  const rule = isSeq(rules) ? rules.items.find((item) => isMap(item) && item.get("id") === id) : null;
  return isMap(rule) ? appended(text, rule, keys, list) : null;
}

export function appendRule(text: string, rule: unknown): string | null {
  const root = rootOf(text);
  if (isSeq(root)) return extended(text, root, [rule]);
  if (isMap(root)) return appended(text, root, ["rules"], [rule]);
  return withLines(text, text.length, 0, stringify({ rules: [rule] }, STYLE));
}
