import type { Archive } from "../../app/learning.ts";
import type { FileChange } from "../../core/change.ts";
import type { Thread } from "../../core/forge.ts";
import { linesOf, mapLine, overlaps, rangeOf, textOf } from "../../core/lines.ts";
import type { Policy } from "../../policy/policy.ts";
import { type Board, byPlumbline } from "../../publish/board.ts";
import { commandIn } from "../../publish/command.ts";
import { oneLine } from "../../report/findings.ts";
import { shortened } from "../../report/sanitise.ts";
import { keptFromModel } from "../../review/selection.ts";
import type { FindingRow } from "../store/schema.ts";
import type { Evidence } from "./draft.ts";
import { surroundingsOf, unindented } from "./false-alarms.ts";

const MOST_MISSES = 5;
const NEARBY = 3;
const LONGEST_COMMENT = 1000;
const LONGEST_EDIT = 30;

/** A person's comment that led to a change, where Plumbline had said nothing. */
export type Miss = Evidence & { readonly words: string; readonly code: string; readonly after: string };

function wasFlagged(findings: readonly FindingRow[], file: FileChange, commit: string, line: number): boolean {
  const code = oneLine(linesOf(textOf(file, "old"))[line - 1] ?? "");
  const later = mapLine(file.edits, "old", line) ?? line;
  return findings.some((finding) => {
    if (![file.path, file.oldPath].includes(finding.path) || finding.line === null) return false;
    const quoted = linesOf(finding.quote ?? "").map(oneLine);
    const range = { line: finding.line - NEARBY, endLine: finding.line + quoted.length - 1 + NEARBY };
    const at = finding.head === commit ? line : later;
    return overlaps(range, { line: at, endLine: at }) || (code.length > 10 && quoted.includes(code));
  });
}

/** The code before and after an edit of the line, or of one right beside it. */
async function editAt(file: FileChange, line: number): Promise<Pick<Miss, "code" | "after"> | null> {
  const edit = file.edits.find((each) => overlaps(rangeOf(each, "old"), { line: line - 1, endLine: line + 1 }));
  if (!edit || edit.removed.length + edit.added.length > LONGEST_EDIT) return null;
  const [code = "", after = ""] = await Promise.all(
    (["old", "new"] as const).map(async (side) => {
      const [text, range] = [textOf(file, side), rangeOf(edit, side)];
      const near = linesOf(text).slice(Math.max(0, range.line - 1 - NEARBY), range.endLine + NEARBY);
      return (await surroundingsOf(file.path, text, side === "old" ? line : range.line)) ?? unindented(near);
    }),
  );
  return oneLine(code) === oneLine(after) ? null : { code, after };
}

export async function missesIn(
  threads: readonly Thread[],
  findings: readonly FindingRow[],
  { board, archive, policy }: { readonly board: Board; readonly archive: Archive; readonly policy: Policy },
): Promise<Miss[]> {
  const misses: Miss[] = [];
  for (const { path, line, side, commit, comments } of threads) {
    const [{ author, body, url }] = comments;
    if (path === null || line === null || commit === null || side === "old" || author.bot) continue;
    if (byPlumbline(board, comments[0]) || commandIn(body, board.self) || body.trim() === "") continue;
    const file = await archive.changeSince(commit, path);
    if (!file || file.status === "removed" || keptFromModel(file, { excluded: policy.excluded, guarded: true }))
      continue;
    const edit = wasFlagged(findings, file, commit, line) ? null : await editAt(file, line);
    if (!edit || !(await board.forge.canWrite(board.id.repository, author.login))) continue;
    const words = shortened(await board.mask(body.trim().replaceAll("\r", "")), LONGEST_COMMENT);
    const event = `Caught by ${author.login}, then changed`;
    if (misses.push({ ...edit, number: board.id.number, url, path: file.path, line, event, words }) === MOST_MISSES)
      break;
  }
  return misses;
}
