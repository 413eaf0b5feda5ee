function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = (row[j] as number) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replaced, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    row = next;
  }
  return row[b.length] as number;
}

/** Advice for a word that is none of the known ones. */
export function didYouMean(written: string, known: readonly string[]): string {
  const word = written.toLowerCase().slice(0, 200);
  const [closest] = known
    .map((each) => ({ each, cost: distance(word, each.toLowerCase()) }))
    .filter(({ each, cost }) => cost <= Math.max(2, each.length / 4) && cost < each.length - 1)
    .sort((a, b) => a.cost - b.cost);
  if (closest) return `Did you mean "${closest.each}"?`;
  return known.length > 0 ? `Use one of: ${known.join(", ")}.` : "Remove it.";
}
