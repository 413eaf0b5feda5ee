import type { Finding, Review } from "../core/review.ts";
import { masked } from "../report/sanitise.ts";

/** Masks every text of a report that can reach a comment. A report is a file, and may not have come from our review. */
export async function maskedReview(review: Review, mask: (text: string) => Promise<string>): Promise<Review> {
  const seen = new Map<string, Promise<string>>();
  const prose = (text: string): Promise<string> => seen.getOrInsertComputed(text, () => masked(text, mask));
  const each = async <Item>(items: readonly Item[], change: (item: Item) => Promise<Item>): Promise<Item[]> => {
    const changed: Item[] = [];
    for (const item of items) changed.push(await change(item));
    return changed;
  };
  const finding = async (f: Finding): Promise<Finding> => ({
    ...f,
    title: await prose(f.title),
    detail: await prose(f.detail),
    quote: f.quote && (await mask(f.quote)),
    suggestion: f.suggestion && (await mask(f.suggestion)),
    guideline: f.guideline && { ...f.guideline, sentence: await prose(f.guideline.sentence) },
  });
  return {
    ...review,
    reason: review.reason && (await prose(review.reason)),
    summary: await prose(review.summary),
    praise: review.praise && (await prose(review.praise)),
    model: review.model && (await mask(review.model)),
    violations: await each(review.violations, finding),
    suggestions: await each(review.suggestions, finding),
    notices: await each(review.notices, prose),
    suppressions: await each(review.suppressions, async (s) => ({ ...s, reason: await prose(s.reason) })),
    files: await each(review.files, async (file) => ({ ...file, reason: file.reason && (await prose(file.reason)) })),
  };
}
