import type { Review } from "../core/review.ts";
import { reportedIn } from "./findings.ts";
import { printable } from "./terminal.ts";
import { incompletenessOf, levelOf, messageFor, newRangeOf, ruleIdOf } from "./tool-record.ts";

const COMMANDS = { error: "error", warning: "warning", note: "notice" } as const;

/** The runner also obeys its older `##[command]` form, anywhere in a line. */
function escaped(text: string): string {
  return text.replaceAll("%", "%25").replaceAll("##[", "## [").split(/\r?\n/).map(printable).join("%0A");
}

function command(name: string, properties: Record<string, string | number | null | undefined>, text: string): string {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([key, value]) => `${key}=${escaped(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${name} ${pairs.join(",")}::${escaped(text)}\n`;
}

/** Workflow commands, which GitHub Actions shows on the diff without any token. */
export function renderAnnotations(review: Review): string {
  const warnings = [incompletenessOf(review) ?? [], review.notices].flat();
  const commands = reportedIn(review).map((finding) => {
    const properties = {
      file: finding.path,
      ...newRangeOf(finding),
      title: `${finding.priority} ${ruleIdOf(finding)}`,
    };
    return command(COMMANDS[levelOf(finding)], properties, messageFor(finding));
  });
  return [...commands, ...warnings.map((text) => command("warning", { title: "Plumbline" }, text))].join("");
}
