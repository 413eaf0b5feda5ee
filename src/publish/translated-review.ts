import { inLanguage } from "../core/language-choice.ts";
import type { Review } from "../core/review.ts";
import { COMPOSED, FILE_REASONS, SENTENCES } from "./remark-wording.ts";

const HOLES = new Map([
  ["{}", "(.{1,500}?)"],
  ["{w}", "(\\S{1,300})"],
]);
/** More than a summary shows of any remark. */
const LONGEST = 2000;

function patternOf(english: string): string {
  return english
    .split(/(\{w?\})/)
    .map((part) => HOLES.get(part) ?? RegExp.escape(part))
    .join("");
}

/**
 * A report keeps its notices and reasons in English, for scripts and logs. This gives them in the team's language.
 * What has no wording there, such as a server's error, stays as it is.
 */
export function translatedReview(review: Review): Review {
  const column = inLanguage<0 | 1 | 2>(review.language, { en: 0, zh: 1, ja: 2 });
  if (column === 0) return review;
  const rules = [
    ...FILE_REASONS.map((row) => [new RegExp(`^${patternOf(row[0])}(?= \\(|$)`), row[column]] as const),
    ...[...SENTENCES, ...COMPOSED].map((row) => [new RegExp(patternOf(row[0]), "g"), row[column]] as const),
  ];
  const known = new Map<string, string>();
  const translated = (text: string): string =>
    known.getOrInsertComputed(text, () =>
      rules.reduce((rest, [pattern, words]) => rest.replace(pattern, words), text.slice(0, LONGEST)),
    );
  return {
    ...review,
    reason: review.reason && translated(review.reason),
    notices: review.notices.map(translated),
    files: review.files.map((file) => ({ ...file, reason: file.reason && translated(file.reason) })),
  };
}
