import type { Review } from "../core/review.ts";
import { omissionsOf } from "./coverage.ts";
import { type Reported, replacementOf, reportedIn } from "./findings.ts";
import { jsonText } from "./json.ts";
import { incompletenessOf, levelOf, messageFor, newRangeOf, pathOrFirst, ruleIdOf } from "./tool-record.ts";

function artifact(path: string): object {
  return { uri: path.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" };
}

/** In SARIF's plain text, brackets make a link and braces a placeholder. */
function message(text: string): object {
  return { text: text.replace(/[[\]]/g, "\\$&").replace(/\{\d+\}/g, "{$&}") };
}

function fixes(finding: Reported): object[] | undefined {
  const [lines, range] = [replacementOf(finding), newRangeOf(finding)];
  if (lines === null || range === null || finding.path === null) return undefined;
  // A region without columns leaves out the last newline, which a deletion has to take too.
  const end = lines.length > 0 ? { endLine: range.endLine } : { endLine: range.endLine + 1, endColumn: 1 };
  const replacement = { deletedRegion: { startLine: range.line, ...end }, insertedContent: { text: lines.join("\n") } };
  return [{ artifactChanges: [{ artifactLocation: artifact(finding.path), replacements: [replacement] }] }];
}

function result(finding: Reported, review: Review): object {
  const range = newRangeOf(finding);
  const snippet = finding.quote === null ? undefined : { text: finding.quote };
  const physicalLocation = {
    artifactLocation: artifact(pathOrFirst(finding.path, review)),
    region: range ? { startLine: range.line, endLine: range.endLine, snippet } : undefined,
  };
  const { priority, category, confidence, blocks, side } = finding;
  return {
    ruleId: ruleIdOf(finding),
    level: levelOf(finding),
    message: message(messageFor(finding)),
    locations: [
      { physicalLocation, logicalLocations: finding.symbol ? [{ fullyQualifiedName: finding.symbol }] : undefined },
    ],
    relatedLocations: finding.otherPlaces.map(({ path, line }, id) => ({
      id,
      physicalLocation: { artifactLocation: artifact(path), region: { startLine: line } },
    })),
    partialFingerprints: { "plumbline/v1": finding.id },
    fixes: fixes(finding),
    properties: { priority, category, confidence, blocks, side },
  };
}

function invocation(review: Review): object {
  const incomplete = incompletenessOf(review);
  const omitted = omissionsOf(review).map(({ status, reason, paths }) => ({
    level: "note",
    message: message(reason ? `${status}: ${reason}` : status),
    locations: paths.map((path) => ({ physicalLocation: { artifactLocation: artifact(path) } })),
  }));
  return {
    executionSuccessful: incomplete === null,
    toolExecutionNotifications: [
      ...(incomplete === null ? [] : [{ level: "error", message: message(incomplete) }]),
      ...review.notices.map((notice) => ({ level: "warning", message: message(notice) })),
      ...omitted,
    ],
  };
}

export function renderSarif(review: Review): string {
  const findings = reportedIn(review);
  const rules = [...new Set(findings.map(ruleIdOf))].map((id) => ({ id, shortDescription: { text: id } }));
  const run = {
    tool: { driver: { name: "Plumbline", rules } },
    invocations: [invocation(review)],
    results: findings.map((finding) => result(finding, review)),
    properties: { status: review.status, verdict: review.verdict, model: review.model },
  };
  return jsonText({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}
