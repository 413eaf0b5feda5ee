import type { Model } from "../../core/question.ts";
import type { Finding } from "../../core/review.ts";
import type { Label } from "./cases.ts";
import { judgedLabels, judgeQuestion } from "./judge.ts";
import type { CaseResult, FindingResult, LabelResult } from "./run.ts";

/** People and models mark one defect on neighbouring lines. */
const TOLERANCE = 3;

interface Pairing extends Pick<CaseResult, "labels" | "findings"> {
  /** Why the judge gave no answer. */
  readonly failure: string | null;
}

function isPlaced({ path, from }: Label): boolean {
  return path !== null && from !== null;
}

/** In lines, from a label to the nearest of a finding's places. */
function distance({ path, from, to, side }: Label, finding: Finding): number {
  const others = finding.otherPlaces.map((place) => ({ ...place, endLine: place.line, side: "new" }));
  const gaps = [finding, ...others].map(({ line, endLine, ...place }) =>
    place.path === path && place.side === side && line !== null && from !== null
      ? Math.max(0, line - (to ?? from), from - (endLine ?? line))
      : Number.POSITIVE_INFINITY,
  );
  return Math.min(...gaps);
}

/** For each finding, the labels that it is near enough to, nearest first. */
function nearLabels(labels: readonly Label[], findings: readonly Finding[]): number[][] {
  return findings.map((finding) =>
    labels
      .map((label, index) => ({ index, gap: distance(label, finding) }))
      .filter(({ gap }) => gap <= TOLERANCE)
      .sort((a, b) => a.gap - b.gap)
      .map(({ index }) => index),
  );
}

/** As many one-to-one pairs as there can be, as the finding for each label, so that order changes no score. */
function mostPairs(options: readonly (readonly number[])[]): Map<number, number> {
  const holders = new Map<number, number>();
  const seat = (finding: number, tried: Set<number>): boolean => {
    const wanted = options[finding] ?? [];
    const label =
      wanted.find((each) => !holders.has(each)) ??
      wanted.find((each) => !tried.has(each) && seat(holders.get(each) as number, tried.add(each)));
    if (label !== undefined) holders.set(label, finding);
    return label !== undefined;
  };
  for (const finding of options.keys()) seat(finding, new Set());
  return holders;
}

/** Matches findings to labels: by place where a label has lines, and otherwise by the judge's word. */
export async function pair(
  labels: readonly Label[],
  findings: readonly Finding[],
  judge: Pick<Model, "ask"> | null,
): Promise<Pairing> {
  const options = nearLabels(labels, findings);
  const worded = labels.filter((label) => !isPlaced(label));
  const needsJudge = worded.length > 0 && findings.length > 0;
  const answer = needsJudge && judge ? await judge.ask(judgeQuestion(worded, findings)) : null;
  const judged = answer?.ok ? judgedLabels(answer.value, findings.length, worded.length) : [];
  for (const [finding, index] of judged.entries()) {
    const label = worded[index ?? -1];
    if (label) options[finding]?.push(labels.indexOf(label));
  }
  // With no judge, scoring only the cases that have no findings would count their misses and nobody's finds.
  const blind = worded.length > 0 && (judge === null || answer?.ok === false);
  const holders = mostPairs(options);
  const held = new Map([...holders].map(([label, finding]) => [finding, label]));
  return {
    failure: answer?.ok === false ? answer.reason : null,
    labels: labels.map((label, index): LabelResult => {
      const result = holders.has(index) ? "found" : blind && !isPlaced(label) ? "unscored" : "missed";
      return { path: label.path, line: label.from, text: label.text, severity: label.severity, result };
    }),
    findings: findings.map(({ path, line, title, detail, rule, priority }, index): FindingResult => {
      const label = held.get(index) ?? options[index]?.[0] ?? null;
      const result = held.has(index) ? "matched" : label !== null ? "duplicate" : blind ? "unscored" : "false-alarm";
      return { path, line, title, detail, rule, priority, result, label };
    }),
  };
}
