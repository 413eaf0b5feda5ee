import type { Review } from "../core/review.ts";
import { markdownReport } from "./markdown.ts";
import { DEFAULT_INSTANCE, withMarker } from "./marker.ts";
import { fitted } from "./review-blocks.ts";

const LONGEST_COMMENT = 65_535;

/** One comment for a script to post. The marker never varies, so that the script can find its comment again. */
export function renderGithub(review: Review): string {
  const marker = { instance: DEFAULT_INSTANCE, kind: "report", data: null } as const;
  return fitted(LONGEST_COMMENT, (allowance) => `${withMarker(marker, markdownReport(review, allowance))}\n`);
}
