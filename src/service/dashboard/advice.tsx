import { counted } from "../../report/coverage.ts";
import { type Advice, EARNED, falseAlarmsOf, marksNeeded, NOISY } from "../learning/acceptance.ts";
import { percent } from "./figures.ts";
import { Badge, type Html, type Tone } from "./parts.tsx";
import type { RuleTotal } from "./totals.ts";

/** In the order in which they deserve attention. */
const BADGES: Readonly<Record<Advice, readonly [Tone, string]>> = {
  noisy: ["bad", "Noisy"],
  earned: ["good", "Has earned enforcement"],
  unheeded: ["warn", "Mostly ignored"],
  "not-ready": ["warn", "Not ready"],
  "needs-marks": ["info", "Needs marks"],
  healthy: ["plain", "Healthy"],
  "too-few": ["plain", "Too few cases"],
};

export function byUrgency(a: RuleTotal, b: RuleTotal): number {
  const rank = ({ advice }: RuleTotal): number => (advice ? Object.keys(BADGES).indexOf(advice) : 99);
  return rank(a) - rank(b) || b.tally.findings - a.tally.findings;
}

export function AdviceBadge({ total: { advice, shadow } }: { readonly total: RuleTotal }): Html {
  const [tone, text] = advice ? BADGES[advice] : (["plain", shadow ? "Since enforced" : "Now in shadow"] as const);
  return <Badge tone={tone}>{text}</Badge>;
}

export function adviceText({ advice, tally, shadow, source, rule }: RuleTotal): string {
  const rate = percent(falseAlarmsOf(tally, shadow === 1));
  const cases = tally.right + tally.wrong;
  const builtIn = rule?.startsWith("builtin/");
  const enforce = builtIn ? "Set it to `on` under `built-in`." : "Set its `mode` to `enforce`.";
  const mend = builtIn ? "Set it to `shadow` or `off` under `built-in`." : "Narrow it, or set its `mode` to `shadow`.";
  const remedy = source === "rule" ? mend : "The reasons below may show what they have in common.";
  const texts: Record<Advice, string> = {
    earned: `${rate} of ${tally.marked} marked findings were false alarms. ${enforce}`,
    "needs-marks": `Nobody sees a shadow finding, so only a mark can show that it is wrong. Mark ${counted(marksNeeded(tally), "more finding")} below.`,
    "not-ready": `${rate} of ${tally.marked} marked findings were false alarms. Enforcement takes under ${percent(EARNED.falseAlarms)}.`,
    noisy: `${rate} of ${cases} judged findings were false alarms. ${remedy}`,
    unheeded: `${tally.ignored} findings were merged with no fix and no answer. Ask whether the team wants them.`,
    healthy: `${rate} of ${cases} judged findings were false alarms.`,
    "too-few": `Advice takes ${NOISY.cases} findings that were fixed, dismissed, voted on or marked. There are ${cases}.`,
  };
  return advice ? texts[advice] : "These findings are from before its mode was changed.";
}
