import { posix } from "node:path";
import type { FileChange } from "../core/change.ts";
import { languageOf } from "../syntax/languages.ts";

const SENSITIVE =
  /auth|login|session|token|password|secret|crypt|permission|payment|billing|migrat|transaction|lock|mutex|sql|query|exec|delete|admin/i;
const SUPPORTING =
  /(^|[/._-])(tests?|specs?|fixtures?|mocks?|examples?|docs?|stories|locales?|i18n)([/._-]|$)|\.(md|txt|rst)$/i;

/** How much harm a mistake in this file's change could do, judged without parsing it. */
function riskOf(file: FileChange): number {
  const changed = file.edits.flatMap((edit) => [...edit.added, ...edit.removed]);
  const rewrites = file.edits.some((edit) => edit.removed.length > 0) && file.status !== "removed";
  const risk =
    Math.log2(2 + changed.length) +
    (SENSITIVE.test(file.path) ? 5 : 0) +
    (changed.some((line) => SENSITIVE.test(line)) ? 3 : 0) +
    (rewrites ? 2 : 0) +
    (languageOf(file.path) ? 4 : 0);
  return SUPPORTING.test(file.path) || file.status === "removed" ? risk / 4 : risk;
}

/** Riskiest module (folder) first, and within a module its riskiest file first. */
export function riskiestFirst(files: readonly FileChange[]): FileChange[] {
  const rated = files.map((file) => ({ file, module: posix.dirname(file.path), risk: riskOf(file) }));
  const worst = new Map<string, number>();
  for (const { module, risk } of rated) worst.set(module, Math.max(risk, worst.get(module) ?? 0));
  const riskOfModule = (module: string): number => worst.get(module) ?? 0;
  return rated
    .sort(
      (a, b) =>
        riskOfModule(b.module) - riskOfModule(a.module) ||
        Number(a.module > b.module) - Number(a.module < b.module) ||
        b.risk - a.risk,
    )
    .map(({ file }) => file);
}
