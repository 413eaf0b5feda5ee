import type { Match } from "../../checks/match.ts";
import type { Hit } from "../../checks/matching.ts";
import type { Masker } from "../../checks/secrets/masker.ts";
import { changedText, perSide, sideLines } from "../../checks/side-text.ts";
import type { FileChange } from "../../core/change.ts";
import { mapLine } from "../../core/lines.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { Priority } from "../../core/priority.ts";
import type { Suppression } from "../../core/review.ts";
import { BUILT_IN_PREFIX } from "../../policy/built-in.ts";
import { canBlock, type Rule } from "../../policy/rule.ts";

const MARKER = "plumbline-ignore";
const DIRECTIVE = /plumbline-ignore[ \t]+([^\s:：,]+(?:[ \t]*,[ \t]*[^\s:：,]+)*)(?:[ \t]*[:：](.*))?/s;
const COMMENT_ENDS = ["*/}", "*/", "-->", "#}", "--%>", "%>"];

interface Directive {
  readonly line: number;
  readonly ids: readonly string[];
  /** Empty when none is given, and then it suppresses nothing. */
  readonly reason: string;
  /** With no code before it, it speaks of the next line. */
  readonly alone: boolean;
  readonly added: boolean;
}

function parse(text: string): Omit<Directive, "line" | "added"> | null {
  const found = DIRECTIVE.exec(text);
  if (!found) return null;
  const [, ids = "", written = ""] = found;
  const end = COMMENT_ENDS.find((each) => written.trimEnd().endsWith(each)) ?? "";
  const reason = written
    .trimEnd()
    .slice(0, written.trimEnd().length - end.length)
    .trim();
  const alone = /^\s*(?:REM\s+)?[\s/#*<!;%{'"@=-]*$/i.test(text.slice(0, found.index));
  return { ids: ids.split(",").map((id) => id.trim()), reason, alone };
}

const directivesIn = perSide((file): ReadonlyMap<number, Directive> => {
  const directives = new Map<number, Directive>();
  if (!file.text.includes(MARKER)) return directives;
  for (const [index, text] of sideLines(file, "new").entries()) {
    const [line, parsed] = [index + 1, text.includes(MARKER) ? parse(text) : null];
    if (parsed) directives.set(line, { ...parsed, line, added: mapLine(file.edits, "new", line) === null });
  }
  return directives;
});

const names = (id: string, rule: Rule): boolean => id === rule.id || BUILT_IN_PREFIX + id === rule.id;

function honours({ added }: Directive, rule: Rule, guarded: boolean, failOn?: Priority | null): boolean {
  return !(guarded && added && canBlock(rule, failOn) && !rule.suppressible);
}

/** Removed code is spoken of by a comment that takes its place, and a whole file by one on its first line. */
const replacementLines = perSide(
  (file): ReadonlyMap<number, number> =>
    new Map(
      file.edits.flatMap((edit) => edit.removed.map((_, index) => [edit.oldStart + index, edit.newStart] as const)),
    ),
);

function directivesAt({ file, side, range }: Match): Directive[] {
  const directives = file && directivesIn(file, "new");
  if (!file || !directives?.size) return [];
  const written = range?.line ?? 1;
  const line =
    side === "new" ? written : (replacementLines(file, "old").get(written) ?? mapLine(file.edits, "old", written) ?? 0);
  const found = [directives.get(line), side === "new" ? directives.get(range?.endLine ?? 1) : undefined];
  for (let above = line - 1; directives.get(above)?.alone; above--) found.push(directives.get(above));
  return found.filter((each) => each !== undefined);
}

export function isSuppressed({ rule, match }: Hit, guarded: boolean, failOn?: Priority | null): boolean {
  return directivesAt(match).some(
    (each) => each.reason !== "" && each.ids.some((id) => names(id, rule)) && honours(each, rule, guarded, failOn),
  );
}

/** The suppressions that the change adds, and a notice for each that does nothing. */
export async function addedSuppressions(
  files: readonly FileChange[],
  rules: readonly Rule[],
  guarded: boolean,
  masker: Masker,
  failOn?: Priority | null,
): Promise<Partial<Outcome>> {
  const suppressions: Suppression[] = [];
  const notices: string[] = [];
  for (const file of files.filter((each) => each.text.includes(MARKER) && changedText(each, "new").includes(MARKER))) {
    for (const directive of directivesIn(await masker.file(file), "new").values()) {
      const { line, reason } = directive;
      for (const id of directive.added ? directive.ids : []) {
        const rule = rules.find((each) => names(id, each));
        const lead = `${file.path}:${line}: the ${MARKER} comment does nothing`;
        if (rule && reason)
          suppressions.push({
            path: file.path,
            line,
            rule: rule.id,
            reason,
            honoured: honours(directive, rule, guarded, failOn),
          });
        else if (rule) notices.push(`${lead} until it gives a reason, as in "${MARKER} ${id}: why".`);
        else if (reason && id !== "RULE") notices.push(`${lead}, because no rule that is on has the id "${id}".`);
      }
    }
  }
  return { suppressions, notices };
}
