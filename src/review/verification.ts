import { lookUp } from "../context/look-up.ts";
import type { Snippet } from "../context/snippet.ts";
import { mapLine } from "../core/lines.ts";
import { chunks } from "../core/lists.ts";
import { type Question, question, type Steps } from "../core/question.ts";
import { estimateTokens } from "../core/tokens.ts";
import type { Assignment } from "./assignment.ts";
import { type Claim, CONFIDENCE } from "./claims.ts";
import { allowanceFor, EFFORTS } from "./effort.ts";
import { fitting } from "./fitting.ts";
import { squeeze } from "./grounding.ts";
import { printAround, printSnippet } from "./listing.ts";
import { VERIFY_SYSTEM, verifyReply } from "./prompts/verify.ts";

export type Ruling =
  { readonly verdict: "holds" | "unsettled" } | { readonly verdict: "refuted" | "unasked"; readonly reason: string };

const CLAIMS_PER_REQUEST = 5;
const TOKENS_PER_NAME = 350;
const MOST_OTHER_PLACES = 3;
const MARGIN = 4;
const COMMENT = /^(\/\/|\/\*|\*|#(?![[a-z])|--|<!--|""")/;

type Found = Awaited<ReturnType<typeof lookUp>>;

function surroundings({ draft, file }: Claim): string {
  const old = draft.line ?? 1;
  const edit = file.edits.findLast(({ oldStart }) => oldStart <= old);
  const line = draft.side === "new" ? old : (mapLine(file.edits, "old", old) ?? edit?.newStart ?? 1);
  return printAround(file, { line: Math.max(1, line - MARGIN), endLine: line + MARGIN });
}

/** The definition settles most claims, so it is cut to fit and never dropped. A few uses take what it leaves. */
function evidenceIn([first, ...others]: readonly Snippet[], maxTokens: number): Snippet[] {
  if (!first) return [];
  const lines = first.text.split("\n");
  const kept = Math.max(1, Math.floor((lines.length * maxTokens) / estimateTokens(printSnippet(first))));
  if (kept < lines.length) return [{ ...first, text: lines.slice(0, kept).join("\n"), cut: true }];
  return [
    first,
    ...fitting(others.slice(0, MOST_OTHER_PLACES), maxTokens - estimateTokens(printSnippet(first)), printSnippet),
  ];
}

function verifyQuestion(claims: readonly Claim[], found: Found, maxTokens: number): Question {
  const names = [...new Set(claims.flatMap((claim) => claim.check))];
  const results = found.filter(({ name }) => names.includes(name));
  const perName = Math.min(TOKENS_PER_NAME, maxTokens / names.length);
  const prompt = [
    ...claims.map(
      (claim, index) =>
        `## Claim ${index + 1}\n${JSON.stringify(`${claim.draft.title}. ${claim.draft.detail}`)}\n${surroundings(claim)}`,
    ),
    `## Search results\n${results.map(({ name, count }) => `${JSON.stringify(name)} is on ${count} lines.`).join(" ")}`,
    ...new Set(results.flatMap(({ snippets }) => evidenceIn(snippets, perName).map(printSnippet))),
  ].join("\n\n");
  return question(
    { purpose: "verify", system: VERIFY_SYSTEM, prompt },
    verifyReply,
    prompt.replace(/^([+-]?)\d+ | is on \d+ lines/gm, "$1"),
  );
}

/** Only code that the request showed can refute a finding: not a comment in the change, nor the verifier's word. */
function isCodeIn(prompt: string, evidence: string): boolean {
  const codeOf = (line: string): string => (COMMENT.test(line.trim()) ? "" : squeeze(line.replace(/\s(\/\/|#).*/, "")));
  const [first = ""] = evidence.trim().split("\n");
  const wanted = codeOf(first.replace(/^[+-]?\d+ /, ""));
  const shown = [...prompt.matchAll(/^[+-]?\d+ (.*)$/gm)].map((match) => codeOf(match[1] ?? ""));
  return /\p{L}/u.test(wanted) && shown.some((line) => line.includes(wanted));
}

/** Tests the claims that rest on unseen code against that code. */
export async function* verify(all: readonly Claim[], assignment: Assignment): Steps<Map<Claim, Ruling>> {
  const { subject, skip } = assignment;
  const effort = EFFORTS[assignment.effort];
  const rulings = new Map<Claim, Ruling>();
  const names = new Map(all.map((claim) => [claim, claim.check]));
  let open = all.filter((claim) => claim.check.length > 0);
  for (const claim of open) rulings.set(claim, { verdict: "unsettled" });

  for (let round = 0; round < effort.lookUps && subject.after && open.length > 0; round++) {
    const asked = (claim: Claim): Claim => ({ ...claim, check: names.get(claim) ?? [] });
    const found = await lookUp([...new Set(open.flatMap((claim) => asked(claim).check))], subject, { skip });
    const batches = chunks(open, CLAIMS_PER_REQUEST);
    const room = allowanceFor(effort, assignment.contextTokens).listing;
    const questions = batches.map((claims) => verifyQuestion(claims.map(asked), found, room));
    const answers = yield questions;
    open = batches.flatMap((claims, batch) =>
      claims.filter((claim, index) => {
        const answer = answers[batch];
        if (!answer?.ok) {
          rulings.set(claim, { verdict: "unasked", reason: answer?.reason ?? "" });
          return false;
        }
        const said = verifyReply.parse(answer.value).verdicts.find((verdict) => verdict.claim === index + 1);
        if (said?.verdict === "holds") rulings.set(claim, { verdict: "holds" });
        if (said?.verdict === "refuted" && isCodeIn(questions[batch]?.prompt ?? "", said.evidence ?? "")) {
          rulings.set(claim, { verdict: "refuted", reason: `Refuted by this code: ${said.evidence?.trim()}` });
        }
        if (said?.verdict !== "unsettled" || said.check.length === 0) return false;
        names.set(claim, [...new Set([...claim.check, ...said.check.slice(0, 3)])]);
        return true;
      }),
    );
  }
  return rulings;
}

/** A claim's confidence once it has been tested, or could not be. */
export function confidenceAfter(claim: Claim, ruling: Ruling | undefined): number {
  const stated = claim.draft.confidence;
  if (!ruling) return stated;
  if (ruling.verdict === "holds") return stated > CONFIDENCE.possible ? CONFIDENCE.shown : CONFIDENCE.likely;
  // A likely claim that a search could not refute is still likely. One that was never tested is not.
  if (ruling.verdict === "unsettled") return Math.min(stated, CONFIDENCE.likely);
  return stated === CONFIDENCE.shown ? CONFIDENCE.likely : CONFIDENCE.possible;
}
