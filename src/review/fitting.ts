import { estimateTokens } from "../core/tokens.ts";

/** The texts that fit a budget, best first as given. A large one that does not fit leaves room for smaller ones. */
export function fitting<Item>(
  items: readonly Item[],
  maxTokens: number,
  print: (item: Item) => string = String,
): Item[] {
  let left = maxTokens;
  return items.filter((item) => {
    const tokens = estimateTokens(print(item)) + 1;
    if (tokens > left) return false;
    left -= tokens;
    return true;
  });
}
