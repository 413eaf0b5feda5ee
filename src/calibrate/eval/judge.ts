import * as z from "zod";
import { type Question, question } from "../../core/question.ts";
import type { Finding } from "../../core/review.ts";
import { clipped, fenced } from "../../review/rules/wording.ts";
import type { Label } from "./cases.ts";
import { JUDGE_SYSTEM } from "./judge-prompt.ts";

const ITEM_TOKENS = 400;

const reply = z.object({ matches: z.array(z.object({ finding: z.number(), reason: z.string(), label: z.number() })) });
const accepted = z.object({ matches: z.array(z.object({ finding: z.coerce.number(), label: z.coerce.number() })) });

/** The index of each finding's label, or -1. Undefined where the reply says nothing usable of it. */
export function judgedLabels(value: unknown, findings: number, labels: number): (number | undefined)[] {
  const { matches } = accepted.parse(value);
  return Array.from({ length: findings }, (_, index) => {
    const label = matches.find(({ finding }) => finding === index + 1)?.label;
    return label !== undefined && Number.isInteger(label) && label >= 0 && label <= labels ? label - 1 : undefined;
  });
}

/** The labels and the findings are masked already. */
export function judgeQuestion(labels: readonly Label[], findings: readonly Finding[]): Question {
  const item = (heading: string, path: string | null, text: string): string =>
    `${heading}${path ? `, in ${JSON.stringify(path)}` : ""}:\n${fenced(clipped(text, ITEM_TOKENS))}`;
  const items = [
    ...labels.map(({ path, text }, index) => item(`Label ${index + 1}`, path, text)),
    ...findings.map(({ path, title, detail, quote }, index) =>
      item(`Finding ${index + 1}`, path, [title, detail, quote].filter(Boolean).join("\n")),
    ),
  ];
  const accept = accepted.refine(
    (value) => !judgedLabels(value, findings.length, labels.length).includes(undefined),
    `Give each of the ${findings.length} findings one entry, with a label from 0 to ${labels.length}`,
  );
  return question({ purpose: "judge", system: JUDGE_SYSTEM, prompt: items.join("\n\n"), accept }, reply);
}
