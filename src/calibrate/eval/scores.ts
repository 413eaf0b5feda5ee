import type { CaseResult, FindingResult, LabelResult, Run } from "./run.ts";

export interface Score {
  /** Those that were reviewed. */
  readonly cases: number;
  readonly found: number;
  readonly missed: number;
  readonly falseAlarms: number;
  readonly duplicates: number;
  readonly unscoredLabels: number;
  readonly unscoredFindings: number;
  /** From 0 to 1. Null where nothing was counted. */
  readonly precision: number | null;
  readonly recall: number | null;
  readonly f1: number | null;
  /** Cases with no label, and those of them that were fully reviewed and drew no finding. */
  readonly clean: number;
  readonly quiet: number;
  readonly promptTokens: number;
  readonly replyTokens: number;
  readonly elapsedMs: number;
}

type OfCase<Item> = Item & { readonly case: string };

export interface Comparison {
  /** Both are over the cases that the two runs reviewed with the same labels. */
  readonly before: Score;
  readonly after: Score;
  readonly nowFound: readonly OfCase<LabelResult>[];
  readonly nowMissed: readonly OfCase<LabelResult>[];
  readonly newFalseAlarms: readonly OfCase<FindingResult>[];
  readonly goneFalseAlarms: readonly OfCase<FindingResult>[];
  /** The ids of the other cases. */
  readonly leftOut: readonly string[];
}

function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

function reviewed(cases: readonly CaseResult[]): CaseResult[] {
  return cases.filter(({ status }) => status !== "failed");
}

function scoreOf(all: readonly CaseResult[]): Score {
  const cases = reviewed(all);
  const sum = (of: (each: CaseResult) => number): number => cases.reduce((total, each) => total + of(each), 0);
  const labels = (wanted: LabelResult["result"]): number =>
    sum((each) => each.labels.filter(({ result }) => result === wanted).length);
  const findings = (wanted: FindingResult["result"]): number =>
    sum((each) => each.findings.filter(({ result }) => result === wanted).length);
  const [found, missed, falseAlarms] = [labels("found"), labels("missed"), findings("false-alarm")];
  const clean = cases.filter((each) => each.labels.length === 0);
  return {
    cases: cases.length,
    found,
    missed,
    falseAlarms,
    duplicates: findings("duplicate"),
    unscoredLabels: labels("unscored"),
    unscoredFindings: findings("unscored"),
    precision: ratio(found, found + falseAlarms),
    recall: ratio(found, found + missed),
    f1: found + missed === 0 ? null : ratio(2 * found, 2 * found + missed + falseAlarms),
    clean: clean.length,
    quiet: clean.filter((each) => each.status === "complete" && each.findings.length === 0).length,
    promptTokens: sum(({ usage }) => usage.promptTokens),
    replyTokens: sum(({ usage }) => usage.replyTokens),
    elapsedMs: sum(({ elapsedMs }) => elapsedMs),
  };
}

/** Benchmarks label differently, so each is also scored apart. */
export function scoresOf({ cases }: Run): {
  total: Score;
  benchmarks: (Score & { readonly benchmark: string | null })[];
} {
  const benchmarks = [...Map.groupBy(cases, ({ benchmark }) => benchmark)].map(([benchmark, some]) => ({
    benchmark,
    ...scoreOf(some),
  }));
  return { total: scoreOf(cases), benchmarks };
}

function labelKey({ labels }: CaseResult): string {
  return JSON.stringify(labels.map(({ path, line, text }) => [path, line, text]));
}

/** The labels that `from` missed and `to` found. */
function gained(from: CaseResult, to: CaseResult): OfCase<LabelResult>[] {
  return to.labels
    .filter(({ result }, index) => result === "found" && from.labels[index]?.result === "missed")
    .map((label) => ({ case: to.id, ...label }));
}

/** The false alarms of `to` at places where `from` had none. A model words the same one differently each time. */
function raised(from: CaseResult, to: CaseResult): OfCase<FindingResult>[] {
  const isRepeat = ({ path, line }: FindingResult): boolean =>
    from.findings.some((each) => each.result !== "matched" && each.path === path && each.line === line);
  return to.findings
    .filter((finding) => finding.result === "false-alarm" && !isRepeat(finding))
    .map((finding) => ({ case: to.id, ...finding }));
}

export function compareRuns(earlier: Run, later: Run): Comparison {
  const byId = new Map(reviewed(earlier.cases).map((each) => [each.id, each]));
  const pairs = reviewed(later.cases).flatMap((after) => {
    const before = byId.get(after.id);
    return before && labelKey(before) === labelKey(after) ? [{ before, after }] : [];
  });
  const shared = new Set(pairs.map(({ after }) => after.id));
  return {
    before: scoreOf(pairs.map(({ before }) => before)),
    after: scoreOf(pairs.map(({ after }) => after)),
    nowFound: pairs.flatMap(({ before, after }) => gained(before, after)),
    nowMissed: pairs.flatMap(({ before, after }) =>
      gained(after, before).map((label) => ({ ...label, result: "missed" })),
    ),
    newFalseAlarms: pairs.flatMap(({ before, after }) => raised(before, after)),
    goneFalseAlarms: pairs.flatMap(({ before, after }) => raised(after, before)),
    leftOut: [...new Set([...earlier.cases, ...later.cases].map(({ id }) => id))].filter((id) => !shared.has(id)),
  };
}
