import type { LineRange } from "../core/change.ts";
import type { Review } from "../core/review.ts";
import { type Reported, replacementOf, reportedIn } from "./findings.ts";
import { jsonText } from "./json.ts";
import { markdownOf, prose } from "./sanitise.ts";
import { INCOMPLETE_RULE, incompletenessOf, levelOf, messageFor, newRangeOf, ruleIdOf } from "./tool-record.ts";

const SEVERITIES = { error: "ERROR", warning: "WARNING", note: "INFO" } as const;

/** Without columns, a range is whole lines and includes its last. */
function lines({ line, endLine }: LineRange): object {
  return { start: { line }, end: { line: endLine } };
}

function diagnostic(finding: Reported): object {
  const [range, replacement] = [newRangeOf(finding), replacementOf(finding)?.join("\n")];
  const applies = range !== null && replacement !== undefined;
  return {
    // reviewdog posts the message as Markdown, just as it is.
    message: markdownOf(prose(messageFor(finding))),
    location: finding.path === null ? undefined : { path: finding.path, range: range ? lines(range) : undefined },
    severity: SEVERITIES[levelOf(finding)],
    code: { value: ruleIdOf(finding) },
    suggestions: applies ? [{ range: lines(range), text: replacement }] : [],
    related_locations: finding.otherPlaces.map(({ path, line }) => ({
      location: { path, range: { start: { line } } },
    })),
  };
}

/** reviewdog's diagnostic format. */
export function renderRdjson(review: Review): string {
  const diagnostics = reportedIn(review).map(diagnostic);
  const message = incompletenessOf(review);
  if (message !== null) {
    diagnostics.push({ message: markdownOf(prose(message)), severity: "WARNING", code: { value: INCOMPLETE_RULE } });
  }
  return jsonText({ source: { name: "plumbline" }, diagnostics });
}
