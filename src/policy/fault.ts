import type { PlumblineError } from "../core/error.ts";
import { errorAt, type Keys, type YamlDocument } from "./yaml-document.ts";

/** Something wrong at one value of a rules file. */
export interface Fault {
  readonly keys: Keys;
  readonly cause: string;
  readonly advice: string;
}

/** `yaml` knows where every key is, but is several times slower than js-yaml, so it loads only to place an error. */
async function lineOf(text: string, keys: Keys): Promise<number> {
  const { isAlias, isMap, isNode, isSeq, LineCounter, parseDocument } = await import("yaml");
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

export async function errorFor(file: Pick<YamlDocument, "path" | "text">, fault: Fault): Promise<PlumblineError> {
  return errorAt(file.path, await lineOf(file.text, fault.keys), fault.cause, fault.advice);
}
