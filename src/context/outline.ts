import type { FileChange } from "../core/change.ts";
import { type ChangedSymbol, changedSymbols, isReachable } from "./changed-symbols.ts";

import { isTestPath } from "./paths.ts";

const GROUPS: readonly (readonly [string, readonly ChangedSymbol["change"][]])[] = [
  ["changes the signature of", ["signature"]],
  ["changes", ["outcome", "body"]],
  ["adds", ["added"]],
  ["removes", ["removed"]],
];
const MOST_NAMES = 5;

/** Such as `changes Cart.total; adds discount`. Empty where no symbol changed. */
export async function outlineOf(file: FileChange): Promise<string> {
  const changed = await changedSymbols(file);
  const whole = new Set(
    changed.filter(({ change }) => change === "added" || change === "removed").map(({ symbol }) => symbol),
  );
  // The methods of a new class are worth naming, but not its fields, nor what is inside a new function.
  const told = changed.filter(
    ({ symbol }) =>
      !(symbol.parent && whole.has(symbol.parent)) ||
      (symbol.kind === "method" && isReachable(symbol) && file.status === "added" && !isTestPath(file.path)),
  );
  return GROUPS.flatMap(([verb, changes]) => {
    const symbols = told.filter(({ change }) => changes.includes(change)).map(({ symbol }) => symbol);
    const names = [
      ...new Set(
        symbols.map((symbol) =>
          symbol.kind === "test" ? "tests" : symbol.name.split(".").slice(-2).join(".").slice(0, 60),
        ),
      ),
    ];
    const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
    return names.length > 0 ? [`${verb} ${names.slice(0, MOST_NAMES).join(", ")}${more}`] : [];
  }).join("; ");
}
