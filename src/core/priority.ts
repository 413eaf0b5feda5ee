/** Most serious first. */
export const PRIORITIES = ["P0", "P1", "P2", "info"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** In the order that settles a conflict between findings. */
export const CATEGORIES = ["security", "correctness", "performance", "testing", "maintainability", "style"] as const;
export type Category = (typeof CATEGORIES)[number];

export function atLeast(priority: Priority, floor: Priority): boolean {
  return PRIORITIES.indexOf(priority) <= PRIORITIES.indexOf(floor);
}

interface Ranked {
  readonly priority: Priority;
  readonly category: Category;
  readonly confidence: number;
}

/** Sorts the most serious first: by priority, then certainty, then category. */
export function bySeriousness(a: Ranked, b: Ranked): number {
  return (
    PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) ||
    b.confidence - a.confidence ||
    CATEGORIES.indexOf(a.category) - CATEGORIES.indexOf(b.category)
  );
}
