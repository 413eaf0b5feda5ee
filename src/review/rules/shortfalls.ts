import type { Outcome } from "../../core/outcome.ts";
import type { Priority } from "../../core/priority.ts";
import { canBlock, type Rule } from "../../policy/rule.ts";

const PATHS_NAMED = 3;

/** Work that a rule left undone, told once for each rule and cause. */
export interface Shortfalls {
  /** `failed` marks work that was tried, as against work that this review was never set up to do. */
  add(rule: Rule, what: string, why: string, path: string | null, failed?: boolean): void;
  outcome(): Partial<Outcome>;
}

export function createShortfalls(failOn?: Priority | null): Shortfalls {
  const told = new Map<string, { gap: boolean; sentence: (where: string) => string; paths: Set<string> }>();
  return {
    add(rule, what, why, path, failed = false) {
      // A shadow rule is on trial, and must not alter how a review ends.
      const gap = canBlock(rule, failOn) || (failed && !rule.shadow);
      const subject = `${canBlock(rule, failOn) ? "Blocking rule" : "Rule"} ${rule.id}`;
      const sentence = (where: string): string => `${subject} ${what}${where}: ${why.replace(/\.$/, "")}.`;
      const entry = told.get(sentence("")) ?? { gap, sentence, paths: new Set() };
      told.set(sentence(""), entry);
      if (path !== null) entry.paths.add(path);
    },
    outcome() {
      const sentences = (gap: boolean): string[] =>
        [...told.values()]
          .filter((entry) => entry.gap === gap)
          .map(({ sentence, paths }) => {
            const more = paths.size > PATHS_NAMED ? ` and ${paths.size - PATHS_NAMED} more files` : "";
            return sentence(paths.size > 0 ? ` for ${[...paths].sort().slice(0, PATHS_NAMED).join(", ")}${more}` : "");
          })
          .sort();
      return { gaps: sentences(true), notices: sentences(false) };
    },
  };
}
