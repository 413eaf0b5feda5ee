import type { Draft, Outcome } from "../core/outcome.ts";
import { type Steps, together } from "../core/question.ts";
import type { Assignment } from "./assignment.ts";
import { type Account, accountOf, type Claim, CONFIDENCE } from "./claims.ts";
import { allowanceFor, EFFORTS } from "./effort.ts";
import { mergeDrafts, synthesise } from "./merging.ts";
import { planReadings } from "./plan.ts";
import { confidenceAfter, type Ruling, verify } from "./verification.ts";

/** The model's own part of a review. */
export interface Observations extends Partial<Outcome> {
  readonly summary: string;
  readonly praise: string | null;
  /** Why each of these files was not read, by path. */
  readonly unread: ReadonlyMap<string, string>;
}

const OVER_BUDGET = "The token budget is spent (raise --max-tokens).";

/** A doubtful finding is optional whatever its harm would be: it takes no thread, blocks nothing and goes to no fixer. */
function settled(claim: Claim, ruling: Ruling | undefined): Draft {
  const confidence = confidenceAfter(claim, ruling);
  const doubtful = confidence < CONFIDENCE.likely;
  return {
    ...claim.draft,
    confidence,
    priority: doubtful ? "P2" : claim.draft.priority,
    placed: claim.draft.placed && !doubtful,
  };
}

/** Reads the change in parallel requests, then verifies and merges what they found in one more round. */
export async function* observe(assignment: Assignment): Steps<Observations> {
  const { readings, cut, notices } = await planReadings(assignment);
  const answers = readings.length > 0 ? yield readings.map((reading) => reading.question) : [];

  const unread = new Map(cut.map((file) => [file.path, OVER_BUDGET]));
  const accounts: Account[] = [];
  for (const [index, reading] of readings.entries()) {
    const answer = answers[index];
    if (answer?.ok) accounts.push(await accountOf(reading, answer.value, answer.memo, assignment));
    else for (const file of reading.files) unread.set(file.path, answer?.reason ?? "");
  }

  const [rulings, { summary, same, gaps: unmerged = [] }] = yield* together(
    verify(
      accounts.flatMap((account) => account.claims),
      assignment,
    ),
    synthesise(accounts, allowanceFor(EFFORTS[assignment.effort], assignment.contextTokens).listing),
  );

  const withheld = accounts.flatMap((account) => account.rejected);
  const gaps = [...unmerged];
  const drafts = new Map<Claim, Draft>();
  for (const claim of accounts.flatMap((account) => account.claims)) {
    const ruling = rulings.get(claim);
    if (ruling?.verdict === "unasked") gaps.push(`Some findings were not verified. ${ruling.reason}`);
    if (ruling?.verdict !== "refuted") drafts.set(claim, settled(claim, ruling));
    else withheld.push({ ...claim.draft, reason: await assignment.masker.text(ruling.reason) });
  }
  const malformed = accounts.reduce((sum, account) => sum + account.malformed, 0);
  return {
    summary: await assignment.masker.text(summary),
    praise: accounts.find((account) => account.praise)?.praise ?? null,
    unread,
    drafts: mergeDrafts(
      [...drafts.values()],
      same.map((group) => group.flatMap((claim) => drafts.get(claim) ?? [])),
    ),
    withheld,
    gaps,
    notices: [
      ...notices,
      ...(malformed > 0 ? [`${malformed} of the model's findings were malformed and dropped.`] : []),
    ],
  };
}
