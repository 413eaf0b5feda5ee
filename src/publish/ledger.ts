import type { Entry } from "./plan.ts";
import { type FindingRecord, keyOf, type Ledger } from "./record.ts";

/** In bytes of JSON, which base64 makes a third longer. The rest of the comment is for people. */
const ROOM = 24_000;

export function blocksLeft(entries: readonly Entry[]): Entry[] {
  return entries.filter(({ state, finding }) => state === "open" && finding?.blocks);
}

/** The one block that has no thread to reply in, or else the only block. */
function soleBlock(entries: readonly Entry[]): string | null {
  const blocks = blocksLeft(entries);
  const [sole] = [blocks.filter(({ home }) => home === null), blocks].find((group) => group.length === 1) ?? [];
  return sole ? keyOf(sole.record) : null;
}

/** What the summary's marker keeps for the next post. When room runs out, the least serious findings are forgotten. */
export function ledgerAfter(entries: readonly Entry[], before: Ledger): Ledger {
  const homeless = entries.filter(({ home }) => home === null);
  const kept = [
    ...homeless.filter(({ state, finding }) => state === "dismissed" && finding),
    ...homeless.filter(({ state, finding }) => state === "open" && finding),
    ...homeless.filter(({ state, finding }) => state !== "fixed" && !finding),
  ];
  const listed: FindingRecord[] = [];
  let used = 0;
  for (const { record } of kept) {
    used += Buffer.byteLength(JSON.stringify(record));
    if (used > ROOM) break;
    listed.push(record);
  }
  const upheld = entries.filter(({ dismissal, finding, record }) => {
    return dismissal?.reason === null && (finding !== null || before.upheld.includes(keyOf(record)));
  });
  return {
    listed,
    fixed: before.fixed + homeless.filter(({ state }) => state === "fixed").length,
    rulings: before.rulings,
    sole: soleBlock(entries),
    upheld: upheld.map(({ record }) => keyOf(record)).sort(),
  };
}
