import type { Review } from "../core/review.ts";
import { reportedIn } from "./findings.ts";
import { jsonText } from "./json.ts";
import { headlineOf, INCOMPLETE_RULE, incompletenessOf, newRangeOf, pathOrFirst, ruleIdOf } from "./tool-record.ts";

const SEVERITIES = { P0: "critical", P1: "major", P2: "minor", info: "info" } as const;

/** GitLab's Code Quality report. It needs a file and a line, so a finding without one goes on line 1. */
export function renderCodeQuality(review: Review): string {
  const issues = reportedIn(review).map((finding) => {
    const { line, endLine } = newRangeOf(finding) ?? { line: 1, endLine: 1 };
    return {
      description: headlineOf(finding),
      check_name: ruleIdOf(finding),
      fingerprint: finding.id,
      severity: finding.blocks ? "blocker" : SEVERITIES[finding.priority],
      location: { path: pathOrFirst(finding.path, review), lines: { begin: line, end: endLine } },
      content: { body: finding.detail },
    };
  });
  const description = incompletenessOf(review);
  const location = { path: pathOrFirst(null, review), lines: { begin: 1 } };
  const warning = {
    description,
    check_name: INCOMPLETE_RULE,
    fingerprint: INCOMPLETE_RULE,
    severity: "major",
    location,
  };
  return jsonText(description === null ? issues : [...issues, warning]);
}
