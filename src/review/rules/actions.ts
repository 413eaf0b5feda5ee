import type { Hit } from "../../checks/matching.ts";
import { type Draft, draft } from "../../core/outcome.ts";
import type { Steps } from "../../core/question.ts";
import type { Action, Query } from "../../policy/action-schema.ts";
import { flaggedBy } from "../../policy/action-schema.ts";
import { canBlock, type Rule } from "../../policy/rule.ts";
import { fill, fillCode } from "../../policy/template.ts";
import { variablesUsedBy } from "../../policy/variables.ts";
import type { Matter, Verdict } from "./match-question.ts";
import type { Reference } from "./references.ts";
import { type Rewrite, rewriteOf } from "./rewrites.ts";
import type { RuleRun } from "./run.ts";
import { variablesOf } from "./variables.ts";

const DEFAULT_THRESHOLD = 0.7;
export const UNASKED = "has no answer to its question";

/** A match, which for a checklist rule comes with the answer to the rule's first question. */
export interface Case extends Hit {
  readonly verdict?: Verdict;
  readonly placed?: boolean;
}

export interface Result extends Hit {
  readonly draft: Draft;
  /** Why the draft is not to be reported. */
  readonly withheld?: string;
  /** Not yet checked by parsing. */
  readonly rewrite?: Rewrite | null;
}

export function draftOf({ rule, match, placed = true }: Case, extra: Partial<Draft> = {}): Draft {
  return draft({
    source: "rule",
    rule: rule.id,
    priority: rule.priority,
    category: rule.category,
    path: match.file?.path ?? null,
    side: match.side,
    line: match.range?.line ?? null,
    endLine: match.range?.endLine ?? null,
    title: rule.name,
    detail: [match.remark, rule.description].filter(Boolean).join(" "),
    secret: match.secret,
    shadow: rule.shadow,
    placed,
    ...extra,
  });
}

/** Runs an `http-context` action. */
export async function consult(
  rule: Rule,
  action: Extract<Action, { type: "http-context" }>,
  variables: Map<string, string>,
  path: string | null,
  run: RuleRun,
): Promise<Reference> {
  const reference = await run.readReference(action.url, variables);
  if (action.as) variables.set(action.as, reference.failure === undefined ? reference.text : "");
  if (reference.failure !== undefined)
    run.shortfalls.add(rule, "could not read its http-context", reference.failure, path);
  return reference;
}

/** The verdict, or why there is none. */
async function* ask(matter: Matter, query: Query, run: RuleRun, second: boolean): Steps<Verdict | string> {
  const { matchQuestion, verdictOf } = await import("./match-question.ts");
  const [answer] = yield [await matchQuestion(matter, query, run, second)];
  if (answer?.ok) return verdictOf(matter, query, answer);
  const why = answer?.reason ?? "none was given";
  run.shortfalls.add(
    matter.rule,
    second ? "has no second answer" : UNASKED,
    why,
    matter.match.file?.path ?? null,
    true,
  );
  return why;
}

/** Runs a rule's actions in order on one match. Null when an answer clears the match. */
export async function* actionSteps(found: Case, run: RuleRun): Steps<Result | null> {
  const { rule, match } = found;
  const path = match.file?.path ?? null;
  const unanswered = (why: string): Result => ({
    ...found,
    draft: draftOf(found),
    withheld: `The rule ${UNASKED}: ${why}`,
  });
  const obstacle = rule.actions.some(({ type }) => type === "llm-query") ? run.cannotAsk(match.file) : null;
  if (obstacle) {
    run.shortfalls.add(rule, UNASKED, obstacle, path);
    return unanswered(obstacle);
  }

  const variables = await variablesOf(found, run.masker);
  const references: Reference[] = [];
  const matter = { rule, match, variables, references };
  const [comments, reasons]: [string[], string[]] = [[], []];
  let { priority } = rule;
  let blocks = rule.blocks && !rule.shadow;
  let confidence = 1;
  let given = found.verdict;
  let rewrite: Rewrite | null = null;

  for (const action of rule.actions) {
    if (action.type === "comment") comments.push(fill(action.content, variables).trim());
    if (action.type === "suggest" && match.file) {
      const unfilled = variablesUsedBy([action]).some((name) => !variables.get(name) && !(name in match.captures));
      const replacement = fillCode(action.replacement.replace(/\n$/, ""), variables);
      rewrite = unfilled ? null : rewriteOf(match, await run.masker.file(match.file), replacement);
    }
    if (action.type === "http-context") {
      references.push(await consult(rule, action, variables, path, run));
      if (references.at(-1)?.failure !== undefined) blocks = false;
    }
    if (action.type !== "llm-query") continue;

    const verdict = given ?? (yield* ask(matter, action, run, false));
    given = undefined;
    if (typeof verdict === "string") return unanswered(verdict);
    if (!flaggedBy(action).includes(verdict.answer)) return null;
    const threshold = action.threshold ?? DEFAULT_THRESHOLD;
    let certainty = verdict.confidence;
    let disputed = false;
    if (canBlock({ ...rule, blocks, priority }, run.failOn) && !verdict.measured && certainty >= threshold) {
      const second = yield* ask(matter, action, run, true);
      if (typeof second === "string") blocks = false;
      else if (flaggedBy(action).includes(second.answer)) certainty = Math.min(certainty, second.confidence);
      else [disputed, certainty] = [true, Math.min(certainty, 0.5)];
    }
    if (disputed || certainty < threshold) [priority, blocks] = ["info", false];
    confidence = Math.min(confidence, certainty);
    // A host agent reads files for itself, so its words may hold a secret that no request showed it.
    for (const [name, value] of Object.entries({ ...verdict.fields, answer: verdict.answer, reason: verdict.reason })) {
      variables.set(name, await run.masker.text(value));
    }
    reasons.push(variables.get("reason") ?? "");
  }

  const said = comments.length > 0 ? comments : [draftOf(found).detail];
  const unsaid = reasons.filter((reason) => !said.some((text) => text.includes(reason)));
  const detail = [...said, ...unsaid].filter(Boolean).join("\n\n");
  return { rule, match, rewrite, draft: draftOf(found, { priority, blocks, confidence, detail }) };
}
