import type { FindingRow } from "../store/schema.ts";

/** The columns that say what people thought of a finding. */
export const SIGNALS = ["shadow", "outcome", "label", "thumbs_up", "thumbs_down"] as const;
export type Signals = Pick<FindingRow, (typeof SIGNALS)[number]>;

export const EARNED = { falseAlarms: 0.05 };
/** A rule that is wrong this often may earn enforcement by luck with at most this chance. */
const UNFIT = { falseAlarms: 0.1, chance: 0.05 };
export const NOISY = { cases: 10, falseAlarms: 0.2 };
const UNHEEDED = { cases: 20, acceptance: 0.25 };

/** What a person said outweighs what they did: a wrong block may be obeyed, and a true finding dismissed. */
export function judgementOf({ label, thumbs_up, thumbs_down, outcome }: Signals): "right" | "wrong" | null {
  if (label) return label;
  if (thumbs_up !== thumbs_down) return thumbs_up > thumbs_down ? "right" : "wrong";
  return outcome === "fixed" ? "right" : outcome === "dismissed" ? "wrong" : null;
}

const NONE = { findings: 0, fixed: 0, dismissed: 0, up: 0, down: 0, right: 0, wrong: 0, ignored: 0, marked: 0 };

/** `ignored` leaves out those that were judged, and shadow findings, which nobody saw. */
export type Tally = Readonly<typeof NONE>;

export function tallyOf(groups: readonly (Signals & { readonly count: number })[]): Tally {
  const tally = { ...NONE };
  for (const group of groups) {
    const { count, outcome, shadow } = group;
    const judgement = judgementOf(group);
    tally.findings += count;
    tally.up += group.thumbs_up * count;
    tally.down += group.thumbs_down * count;
    if (outcome === "fixed" || outcome === "dismissed") tally[outcome] += count;
    if (group.label) tally.marked += count;
    if (judgement) tally[judgement] += count;
    else if (outcome === "ignored" && !shadow) tally.ignored += count;
  }
  return tally;
}

function share(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function acceptanceOf({ right, wrong, ignored }: Tally): number | null {
  return share(right, right + wrong + ignored);
}

/** Only a mark can show that a shadow finding is wrong, so counting its changed code here would flatter the rule. */
export function falseAlarmsOf({ right, wrong, marked }: Tally, shadow: boolean): number | null {
  return share(wrong, shadow ? marked : right + wrong);
}

export type Advice = "earned" | "needs-marks" | "not-ready" | "noisy" | "unheeded" | "healthy" | "too-few";

export function adviceFor(tally: Tally, shadow: boolean): Advice {
  const cases = tally.right + tally.wrong;
  const falseAlarms = falseAlarmsOf(tally, shadow) ?? 0;
  if (shadow) {
    if (tally.marked >= NOISY.cases && falseAlarms >= EARNED.falseAlarms) return "not-ready";
    return marksNeeded(tally) === 0 ? "earned" : "needs-marks";
  }
  if (cases >= NOISY.cases && falseAlarms >= NOISY.falseAlarms) return "noisy";
  if (cases + tally.ignored >= UNHEEDED.cases && (acceptanceOf(tally) ?? 0) < UNHEEDED.acceptance) return "unheeded";
  return cases >= NOISY.cases ? "healthy" : "too-few";
}

/** The chance that an unfit rule has no more than `wrong` false alarms in `marks`. In logarithms, which do not underflow. */
function chanceOfLuck(wrong: number, marks: number): number {
  const { falseAlarms } = UNFIT;
  let [sum, term] = [0, marks * Math.log(1 - falseAlarms)];
  for (let count = 0; count <= wrong; count++) {
    sum += Math.exp(term);
    term += Math.log(((marks - count) / (count + 1)) * (falseAlarms / (1 - falseAlarms)));
  }
  return sum;
}

/** How many more marks, all of them right, would earn a shadow rule its enforcement. */
export function marksNeeded({ wrong, marked }: Tally): number {
  let marks = Math.max(marked, Math.floor(wrong / EARNED.falseAlarms) + 1);
  while (chanceOfLuck(wrong, marks) > UNFIT.chance) marks++;
  return marks - marked;
}

export function sumOf(tallies: readonly Tally[]): Tally {
  const sum = { ...NONE };
  for (const name of Object.keys(sum) as (keyof Tally)[]) for (const tally of tallies) sum[name] += tally[name];
  return sum;
}
