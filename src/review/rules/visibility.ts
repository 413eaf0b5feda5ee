import type { FileChange } from "../../core/change.ts";
import type { Rule } from "../../policy/rule.ts";
import type { Scope } from "../../policy/scope.ts";
import { machineReason } from "../selection.ts";

/** Such as "do not edit gen/ by hand", which is about the very files that other rules leave alone. */
function namesItsFiles({ triggers, scope }: Rule): boolean {
  return (
    triggers.length > 0 &&
    triggers.every((each) => each.type === "path" && (each.pattern !== undefined || scope.length > 0))
  );
}

/** Whether a rule sees a file. No marker or setting hides a file from a rule that blocks. */
export function visibility(
  files: readonly FileChange[],
  excluded: Scope,
  guarded: boolean,
): (rule: Rule, file: FileChange) => boolean {
  // Moving a file into an excluded folder does not hide a guarded change's edits to it.
  const hidden = new Set(
    files.filter(({ path, oldPath }) => excluded(path) && (!guarded || excluded(oldPath ?? path))),
  );
  const foreign = new Set(files.filter((file) => machineReason(file, guarded) !== null));
  return (rule, file) => rule.blocks || (!hidden.has(file) && (!foreign.has(file) || namesItsFiles(rule)));
}
