import { isAlias, isMap, isNode, isSeq, LineCounter, parseDocument } from "yaml";
import type { Keys } from "./yaml-document.ts";

/** The line of the value that `keys` lead to or, if it is missing, of the nearest one above it. */
export function lineOf(text: string, keys: Keys): number {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, uniqueKeys: false });
  const entryOf = (written: unknown, key: string): { key: unknown; value: unknown } | undefined => {
    const node = isAlias(written) ? written.resolve(document) : written;
    if (isSeq(node)) return { key: node.items[Number(key)], value: node.items[Number(key)] };
    if (!isMap(node)) return undefined;
    const own = node.items.find((pair) => String(pair.key) === key);
    const merged = node.items.find((pair) => String(pair.key) === "<<")?.value;
    if (own || !merged) return own;
    return (isSeq(merged) ? merged.items : [merged]).map((source) => entryOf(source, key)).find(Boolean);
  };
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const key of keys) {
    const entry = entryOf(node, String(key));
    if (!isNode(entry?.key)) break;
    offset = entry.key.range?.[0] ?? offset;
    node = entry.value;
  }
  return lineCounter.linePos(offset).line;
}
