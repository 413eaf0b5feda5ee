import type { CaseResult, FindingResult, LabelResult, Run } from "../calibrate/eval/run.ts";
import { type Comparison, type Score, scoresOf } from "../calibrate/eval/scores.ts";
import { counted } from "../report/coverage.ts";
import { clipped } from "../report/terminal.ts";
import { noticeLines, placeOf, section, table } from "./results.ts";

const TEXT_WIDTH = 140;
const HEADINGS = ["CASES", "FOUND", "MISSED", "FALSE", "PRECISION", "RECALL", "F1", "TOKENS IN", "OUT", "TIME"];

function percent(share: number | null): string {
  return share === null ? "-" : `${(share * 100).toFixed(1)}%`;
}

function scoreTable(rows: readonly (readonly [string, Score])[]): string[] {
  return table([
    ["", ...HEADINGS],
    ...rows.map(([name, score]) => [
      name,
      ...[score.cases, score.found, score.missed, score.falseAlarms],
      ...[score.precision, score.recall, score.f1].map(percent),
      ...[score.promptTokens, score.replyTokens].map((tokens) => tokens.toLocaleString("en")),
      `${(score.elapsedMs / 1000).toFixed(1)} s`,
    ]),
  ]);
}

function itemLine(id: string, item: LabelResult | FindingResult): string {
  const text = "text" in item ? item.text : `${item.priority} ${item.title}`;
  return `${id}${item.path === null ? "" : ` ${placeOf(item)}`}: ${clipped(text.replace(/\s+/g, " "), TEXT_WIDTH)}`;
}

function remarks({ model, judge, cases }: Run, total: Score): string[] {
  const cacheHits = cases.reduce((sum, { usage }) => sum + usage.cacheHits, 0);
  const unscored = `${counted(total.unscoredLabels, "label")} and ${counted(total.unscoredFindings, "finding")}`;
  return [
    model === null && "No model is named, so only rules ran.",
    total.unscoredLabels > 0 &&
      `${unscored} are in no score: a label with no lines needs a judge${judge ? "'s answer" : " (--judge)"}.`,
    total.duplicates > 0 && `${counted(total.duplicates, "finding")} repeated a label that another had matched.`,
    cacheHits > 0 && `${counted(cacheHits, "answer")} came from the cache, so tokens and time are understated.`,
  ].filter((remark) => remark !== false);
}

export function runLines(run: Run): string[] {
  const { total, benchmarks } = scoresOf(run);
  const listed = (title: string, wanted: (LabelResult | FindingResult)["result"]): string[] =>
    section(
      title,
      run.cases.flatMap(({ id, labels, findings }) =>
        [...labels, ...findings].filter(({ result }) => result === wanted).map((item) => itemLine(id, item)),
      ),
    );
  const troubled = (title: string, wanted: CaseResult["status"]): string[] =>
    section(
      title,
      run.cases.filter(({ status }) => status === wanted).map(({ id, reason }) => `${id}: ${reason}`),
    );
  const apart = benchmarks.length > 1 ? benchmarks.map((each) => [each.benchmark ?? "(other)", each] as const) : [];
  return [
    `${counted(run.cases.length, "case")} with ${run.model ?? "rules alone"}, counting ${run.counted} findings.`,
    ...listed("Missed", "missed"),
    ...listed("False alarms", "false-alarm"),
    ...listed("Unscored", "unscored"),
    ...troubled("Partial, and scored as they stand", "partial"),
    ...troubled("Not reviewed, and in no score", "failed"),
    "",
    ...scoreTable([...apart, ["all", total]]),
    ...(total.clean > 0 ? [`${total.quiet} of ${counted(total.clean, "clean change")} drew no finding.`] : []),
    ...noticeLines(remarks(run, total)),
  ];
}

export function comparisonLines(comparison: Comparison, earlier: Run, later: Run): string[] {
  const { before, after, leftOut } = comparison;
  const listed = (title: string, items: Comparison["nowFound" | "newFalseAlarms"]): string[] =>
    section(
      title,
      items.map((item) => itemLine(item.case, item)),
    );
  const unlike = [
    leftOut.length > 0 && `Left out, as not reviewed with the same labels in both: ${leftOut.join(", ")}.`,
    earlier.counted !== later.counted && `One run counts ${earlier.counted} findings, and the other ${later.counted}.`,
    before.unscoredLabels !== after.unscoredLabels && "The runs leave different labels unscored.",
  ];
  return [
    ...listed("Now found", comparison.nowFound),
    ...listed("Now missed", comparison.nowMissed),
    ...listed("New false alarms", comparison.newFalseAlarms),
    ...listed("False alarms that are gone", comparison.goneFalseAlarms),
    "",
    ...scoreTable([
      [`before (${earlier.model ?? "rules alone"})`, before],
      [`after (${later.model ?? "rules alone"})`, after],
    ]),
    ...noticeLines(unlike.filter((notice) => notice !== false)),
  ];
}
