import type { Host } from "../core/host.ts";
import { NO_OUTCOME, type Outcome } from "../core/outcome.ts";
import type { Subject } from "../core/snapshot.ts";
import type { LinterSettings } from "../policy/linter-settings.ts";
import type { ReviewOptions } from "./review-options.ts";

export type LintOptions = Pick<ReviewOptions, "lintReports" | "allowLinters" | "sandbox" | "sandboxRead">;

export interface LintPolicy {
  readonly settings: { readonly linters: LinterSettings };
  readonly excluded: (path: string) => boolean;
}

/** What linters and their reports say about the changed lines. Most reviews have neither, and load none of that code. */
export async function lint(subject: Subject, policy: LintPolicy, options: LintOptions, host: Host): Promise<Outcome> {
  if (policy.settings.linters.length === 0 && !options.lintReports?.length) return NO_OUTCOME;
  const { runLinters } = await import("./linter-run.ts");
  return runLinters(subject, policy, options, host);
}
