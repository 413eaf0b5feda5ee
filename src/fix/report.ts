import type { CommitStatus } from "../core/forge.ts";
import type { Review, Usage } from "../core/review.ts";
import { counted } from "../report/coverage.ts";
import { printable } from "../report/terminal.ts";
import type { CheckResult } from "./bench.ts";
import type { Stop } from "./loop.ts";
import { failed, type Target, type Verdict } from "./target.ts";
import { checksSentence, explanation, fixWording } from "./wording.ts";

export interface FixOutcome extends Pick<Target, "id" | "priority" | "path" | "line" | "title">, Verdict {}

export interface CiResult {
  /** `none` if no CI reported on the commit, and `pending` if it had not finished in time. */
  readonly state: "success" | "failure" | "pending" | "none";
  readonly statuses: readonly CommitStatus[];
}

/** What became of the patch. The last four mean that none was delivered, for `reason`. */
export type Delivery =
  "nothing" | "applied" | "pushed" | "printed" | "conflict" | "head-moved" | "unchecked" | "refused";

export interface FixReport {
  readonly version: 1;
  readonly delivery: Delivery;
  readonly reason: string | null;
  /** The commit that was pushed. */
  readonly commit: string | null;
  readonly stop: Stop;
  /** Of this run, and with those of earlier runs since a person last pushed. */
  readonly rounds: number;
  readonly roundsUsed: number;
  readonly outcomes: readonly FixOutcome[];
  /** On the fixed code. One that has not passed was failing before the fix too. */
  readonly checks: readonly CheckResult[];
  readonly patch: string;
  readonly ci: CiResult | null;
  /** Of the code as it now stands, without the findings that were dismissed. */
  readonly review: Review;
  readonly usage: Usage;
  readonly notices: readonly string[];
}

const FAILURE_LINES = 5;
const STOPS: Readonly<Record<Stop, string>> = {
  clean: "",
  "no-progress": "Stopped, because the last round improved nothing.",
  repeat: "Stopped, because the fixer repeated itself.",
  limit: "Stopped at the limit of rounds.",
};
const CI: Readonly<Record<CiResult["state"], string>> = {
  success: "CI passed",
  failure: "CI failed",
  pending: "CI has not finished",
  none: "No CI ran on the commit. A push with a CI job's own token starts none",
};

export function outcomeOf({ id, priority, path, line, title }: Target, verdict: Verdict): FixOutcome {
  return { id, priority, path, line, title, ...verdict };
}

/** Everything but the patch, for a terminal. */
export function reportText(report: FixReport): string {
  const { outcomes, delivery, commit, ci, review } = report;
  const words = fixWording("en");
  const items = outcomes.flatMap((outcome) => {
    const place = [outcome.path, outcome.line].filter((part) => part !== null).join(":");
    const why = explanation(outcome, words);
    return [
      `${outcome.state.padEnd(8)} ${outcome.priority} ${place}  ${outcome.title}`,
      ...(why ? [`         ${why}`] : []),
    ];
  });
  const counts = ["fixed", "disputed", "failed", "left", "answered"].flatMap((state) => {
    const count = outcomes.filter((outcome) => outcome.state === state).length;
    return count === 0 ? [] : `${count} ${state}`;
  });
  const delivered: Partial<Record<Delivery, string>> = {
    applied: "The edits are in your working tree, uncommitted.",
    pushed: `Pushed ${commit}.`,
    printed: "This was a dry run: nothing was changed.",
  };
  const others = ci?.statuses.map(({ name, state }) => `${name}: ${state}`).join(", ");
  const lines = [
    outcomes.length > 0 && `${counts.join(", ")} in ${counted(report.rounds, "round")}. ${STOPS[report.stop]}`.trim(),
    outcomes.length === 0 && delivery === "nothing" && "No P0 or P1 finding to fix.",
    report.patch !== "" && checksSentence(report.checks, words),
    ...report.checks.flatMap(({ command, passed, output }) =>
      passed ? [] : [`$ ${command}`, ...output.trim().split("\n").slice(-FAILURE_LINES)].map((line) => `  ${line}`),
    ),
    delivered[delivery] ?? report.reason,
    ci && `${CI[ci.state]}${others ? ` (${others})` : ""}.`,
    review.violations.length > 0 && `Still blocking: ${counted(review.violations.length, "finding")}.`,
    review.status === "partial" && `The review is partial. ${review.reason}`,
    ...report.notices.map((notice) => `notice: ${notice}`),
  ].filter((line) => typeof line === "string");
  return `${[...items, ...(items.length > 0 ? [""] : []), ...lines].map(printable).join("\n")}\n`;
}

/** The report of a patch that was made but not delivered, so that nothing counts as fixed. */
export function undelivered(
  report: FixReport,
  delivery: "conflict" | "head-moved" | "unchecked",
  reason: string,
): FixReport {
  const verdict = failed(delivery === "unchecked" ? "unchecked" : "undelivered");
  const outcomes = report.outcomes.map((outcome) => (outcome.state === "fixed" ? { ...outcome, ...verdict } : outcome));
  return { ...report, delivery, reason, outcomes };
}
