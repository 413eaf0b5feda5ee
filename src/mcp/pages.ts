import * as z from "zod";
import { PlumblineError } from "../core/error.ts";

/** Bytes of JSON for a page's items. With its frame, a result stays under the 40,000 at which agents cut one. */
export const PAGE_BYTES = 26_000;

export const pageInput = z.int().min(1).optional().describe("1 by default");
export const pageOutput = { page: z.int(), pages: z.int().describe("Call again with `page` for the others") };

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Keeps the order, and gives at least one page. `sizeOf` sees the page so far, for what items share. */
export function paginate<Item>(
  items: readonly Item[],
  sizeOf: (item: Item, page: readonly Item[]) => number = bytesOf,
  limit = PAGE_BYTES,
): Item[][] {
  let page: Item[] = [];
  const pages = [page];
  let used = 0;
  for (const item of items) {
    if (page.length > 0 && used + sizeOf(item, page) + 1 > limit) {
      page = [];
      pages.push(page);
      used = 0;
    }
    used += sizeOf(item, page) + 1;
    page.push(item);
  }
  return pages;
}

export function pageOf<Item>(all: readonly Item[][], page = 1): { items: Item[]; page: number; pages: number } {
  const items = all[page - 1];
  if (items) return { items, page, pages: all.length };
  throw new PlumblineError(`There is no page ${page}.`, `The last is page ${all.length}.`);
}

/** Parts that join to the text again, each within `limit` bytes of JSON, and cut between lines where that will do. */
export function partsOf(text: string, limit: number): string[] {
  // A character takes six bytes of JSON at most.
  const runs = text.match(new RegExp(`[^\\n]{1,${Math.floor(limit / 6) - 1}}\\n?|\\n`, "gu")) ?? [];
  return paginate(runs, (run) => bytesOf(run) - 3, limit - 2).map((part) => part.join(""));
}

/** The value with its longest texts and lists cut until it fits. A cut text says so. */
export function shortened<Value>(value: Value, limit = PAGE_BYTES): Value {
  let fitted = value;
  for (let most = limit; bytesOf(fitted) > limit && most > 50; most = Math.floor(most / 2)) {
    const cut = (_key: string, part: unknown): unknown => {
      if (Array.isArray(part)) return part.slice(0, Math.ceil(most / 10));
      return typeof part === "string" && part.length > most ? `${part.slice(0, most)}… [cut to fit]` : part;
    };
    fitted = JSON.parse(JSON.stringify(value, cut));
  }
  return fitted;
}

/** One page of several lists, which are paged as one, in their order. */
export function pageOfLists<Lists extends Readonly<Record<string, readonly unknown[]>>>(
  lists: Lists,
  number: number | undefined,
): { lists: { [Name in keyof Lists]: Lists[Name][number][] }; page: number; pages: number } {
  const all = Object.entries(lists).flatMap(([name, list]) => list.map((item) => ({ name, item: shortened(item) })));
  const { items, page, pages } = pageOf(
    paginate(all, ({ item }) => bytesOf(item)),
    number,
  );
  const entries = Object.keys(lists).map((list) => [
    list,
    items.flatMap(({ name, item }) => (name === list ? [item] : [])),
  ]);
  return { lists: Object.fromEntries(entries), page, pages };
}
