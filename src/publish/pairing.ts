import { overlaps } from "../core/lines.ts";
import { rangeIn } from "./code.ts";
import type { Earlier } from "./history.ts";
import type { Current } from "./record.ts";
import type { Whereabouts } from "./whereabouts.ts";

export interface Traced extends Earlier {
  readonly now: Whereabouts;
}

type Test = (earlier: Traced, current: Current) => boolean;

/** How far from its earlier lines a model may quote the same defect. */
const NEARBY = 3;

function near({ record, now }: Traced, { finding }: Current, margin = 0): boolean {
  const sameRule = record.rule === finding.rule || finding.otherRules.some((rule) => rule === record.rule);
  if (!sameRule || record.side !== finding.side) return false;
  const range = rangeIn(finding);
  if (range === null || now.range === null) return range === null && record.line === null;
  return overlaps(now.range, { line: range.line - margin, endLine: range.endLine + margin });
}

function untouched({ now }: Traced, { finding }: Current): boolean | null {
  const range = rangeIn(finding);
  return range && now.untouched(range);
}

const sameId: Test = (earlier, current) => earlier.record.id === current.record.id;
const sameCategory: Test = (earlier, current) => earlier.record.category === current.record.category;
const inPlace: Test = (earlier, current) => earlier.now.intact && near(earlier, current);

/**
 * The surest evidence first. An id alone comes after the place, because ids number equal lines within a function: when
 * the first of two is fixed, the second takes its id.
 */
const TESTS: readonly Test[] = [
  (e, c) => sameId(e, c) && inPlace(e, c),
  (e, c) => inPlace(e, c) && sameCategory(e, c),
  sameId,
  (e, c) => inPlace(e, c) && c.finding.line !== null,
  // The code was edited, and the finding is still there.
  (e, c) => near(e, c) && sameCategory(e, c),
  (e, c) =>
    e.record.rule === null && e.now.intact && near(e, c, NEARBY) && sameCategory(e, c) && untouched(e, c) === true,
];

/** A dismissal covers the code that was dismissed, and lifts no block that its author did not see. */
function covers(earlier: Traced, current: Current): boolean {
  const { record, now } = earlier;
  if (current.record.blocks && !record.blocks) return false;
  return (
    record.code === current.record.code || (now.intact && record.rule === null && untouched(earlier, current) !== false)
  );
}

/** Pairs each finding with at most one earlier one that is the same, and each of those with at most one finding. */
export function pair(current: readonly Current[], earlier: readonly Traced[]): Map<Current, Traced> {
  const byPath = new Map<string | null, Set<Traced>>();
  for (const entry of earlier.toReversed()) {
    if (!entry.record.fixedIn) byPath.getOrInsert(entry.now.path, new Set()).add(entry);
  }
  const pairs = new Map<Current, Traced>();
  for (const test of TESTS) {
    for (const finding of current) {
      const free = byPath.get(finding.record.path);
      if (free === undefined || pairs.has(finding)) continue;
      const match = [...free].find((entry) => test(entry, finding) && (!entry.dismissal || covers(entry, finding)));
      if (match === undefined) continue;
      pairs.set(finding, match);
      free.delete(match);
    }
  }
  return pairs;
}
