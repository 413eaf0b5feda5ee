import type { FileChange, LineRange } from "../../core/change.ts";
import { changedRanges, linesOf, overlaps, touches } from "../../core/lines.ts";
import { type Draft, draft, type Outcome } from "../../core/outcome.ts";
import type { Priority } from "../../core/priority.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { Locate, Origin } from "./paths.ts";

/** What one command printed, or one report holds. */
export interface Batch extends Origin {
  /** The linter or the report, for messages. */
  readonly label: string;
  /** Names the findings. A report's own name for its tool comes first. */
  readonly tool: (diagnostic: Diagnostic) => string;
  readonly priority?: Priority | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** The first changed lines that a message covers, so that one about a long function is shown where the change is. */
function changedPart(file: FileChange, range: LineRange): LineRange | null {
  const changed = touches(file, "new", range) && changedRanges(file, "new").find((each) => overlaps(each, range));
  return changed
    ? { line: Math.max(changed.line, range.line), endLine: Math.min(changed.endLine, range.endLine) }
    : null;
}

function draftOf(batch: Batch, diagnostic: Diagnostic, file: FileChange): Draft | null {
  const { line, endLine, code, message, category } = diagnostic;
  const place = line === null ? { line, endLine: null } : changedPart(file, { line, endLine: endLine ?? line });
  const rule = [batch.tool(diagnostic), code].filter(Boolean).join("/");
  const [title, ...detail] = message.split(/\r?\n/);
  const priority = batch.priority ?? diagnostic.priority;
  return (
    place &&
    draft({
      ...place,
      source: "linter",
      rule,
      priority,
      category,
      path: file.path,
      title: title || rule,
      detail: detail.join("\n").trim(),
    })
  );
}

/** Keeps the messages that fall on the changed lines of `files`. */
export function place(
  batch: Batch,
  files: readonly FileChange[],
  locate: Locate,
): Pick<Outcome, "drafts" | "gaps" | "notices"> {
  const changed = new Map(files.map((file) => [file.path, { file, length: linesOf(file.text).length }]));
  const located = new Map<string, readonly string[]>();
  const drafts = new Map<string, Draft>();
  const gaps = new Map<string, string>();
  for (const diagnostic of batch.diagnostics) {
    if (diagnostic.fatal && diagnostic.path === "")
      gaps.set("", `${batch.label} is incomplete: ${diagnostic.message}.`);
    const paths = located.getOrInsertComputed(diagnostic.path, (path) => locate(path, batch));
    const { file, length = 0 } = paths.map((path) => changed.get(path)).find(Boolean) ?? {};
    if (!file) continue;
    const lack = (reason: string): unknown => gaps.has(file.path) || gaps.set(file.path, `${batch.label} ${reason}.`);
    if (paths.length > 1)
      lack(
        `names ${diagnostic.path}, which may be ${paths.slice(0, 3).join(" or ")}; write paths from the repository's root`,
      );
    else if (file.known === null && (diagnostic.line ?? 0) > length + 1)
      lack(`is about another version of ${file.path}, which has no line ${diagnostic.line}`);
    else {
      if (diagnostic.fatal)
        lack(`could not check ${file.path}: ${diagnostic.message.split("\n")[0]?.replace(/\.$/, "")}`);
      const found = draftOf(batch, diagnostic, file);
      if (found) drafts.set(JSON.stringify([found.rule, found.path, found.line, found.title]), found);
    }
  }
  const lost = located.size > 0 && gaps.size === 0 && [...located.values()].every((paths) => paths.length === 0);
  const notices = lost
    ? [`${batch.label} names no file of this repository; its first is ${batch.diagnostics[0]?.path}.`]
    : [];
  return { drafts: [...drafts.values()], gaps: [...gaps.values()], notices };
}
