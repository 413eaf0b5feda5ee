import * as z from "zod";
import { type Category, PRIORITIES, type Priority } from "../core/priority.ts";
import { type Answer, type Question, question } from "../core/question.ts";
import { CLASSIFY } from "./prompts/threads.ts";

const classSchema = z.object({
  kind: z.enum(["bug", "security", "improvement", "style", "question"]),
  priority: z.enum(PRIORITIES),
  asksForChange: z.boolean(),
});

export type ThreadClass = Readonly<z.infer<typeof classSchema>>;

const KIND_OF_CATEGORY: Readonly<Record<Category, ThreadClass["kind"]>> = {
  security: "security",
  correctness: "bug",
  performance: "improvement",
  testing: "improvement",
  maintainability: "improvement",
  style: "style",
};
const REQUEST =
  /\b(?:please|pls|(?:can|could|would|shall) (?:you|we)(?! (?:please )?(?:explain|tell|clarify))|let's|why not)\b|```suggestion|请(?!问)|能否|ください|お願い/i;
const QUESTION = /[?？]\s*$|^\W*question\b|\b(?:explain|clarify)\b|请问|[吗呢]。?$|ですか。?$/i;
const REMARK =
  /^\W*(?:lgtm|looks good|nice|great|good|thanks?|thank you|ok(?:ay)?|done|fixed|agreed?|praise|fyi|note|\+1)\b|^[^\p{L}]*$|\b(?:intended|on purpose|leave (?:it|this)|won't fix|follow-up|(?:do not|don't) (?:change|fix|touch))\b|^(?:好的|不错|谢谢|了解|ありがとう)/iu;
const KINDS: readonly (readonly [ThreadClass["kind"], Priority, RegExp])[] = [
  ["style", "P2", /^\W*(?:nit|style)/i],
  ["security", "P0", /\b(?:security|inject|xss|csrf|ssrf|vulnerab|unauthori[sz]ed|traversal|unsafe)|安全|注入|脆弱/i],
  [
    "bug",
    "P1",
    /\b(?:bug|crash|wrong|incorrect|broken|breaks|fails?|throws|race|leak|null|undefined|off.by.one)|错误|崩溃|バグ/i,
  ],
  ["style", "P2", /\b(?:renam|naming|typo|format|indent|spelling|whitespace)|命名|格式/i],
];

export function classOfFinding(
  { category, priority }: { category: Category; priority: Priority },
  asksForChange: boolean,
): ThreadClass {
  return { kind: KIND_OF_CATEGORY[category], priority, asksForChange };
}

/** By a comment's words, for when there is no model to ask. */
function classByWords(text: string): ThreadClass {
  const isRequest = REQUEST.test(text) && !/\b(?:explain|clarify|do not|don't)\b/i.test(text);
  if (!isRequest && QUESTION.test(text)) return { kind: "question", priority: "info", asksForChange: false };
  if (!isRequest && REMARK.test(text) && !/\bbut\b/i.test(text))
    return { kind: "improvement", priority: "info", asksForChange: false };
  const [kind = "improvement", priority = "P2"] = KINDS.find(([, , words]) => words.test(text)) ?? [];
  return { kind, priority, asksForChange: true };
}

/** `conversation` is the whole thread, and `latest` the comment that is waiting for an answer. */
export async function classify(
  conversation: string,
  latest: string,
  ask: ((question: Question) => Promise<Answer>) | null,
): Promise<ThreadClass> {
  const answer = await ask?.(question({ purpose: "classify", system: CLASSIFY, prompt: conversation }, classSchema));
  const found = answer?.ok ? classSchema.parse(answer.value) : classByWords(latest);
  return { ...found, asksForChange: found.asksForChange && found.kind !== "question" };
}
