import type { Finding, Suppression } from "./review.ts";

/** A finding as its source states it. The review adds what can be read from the code: id, symbol, quote and excerpt. */
export interface Draft extends Omit<Finding, "id" | "symbol" | "quote" | "excerpt" | "inline"> {
  readonly blocks: boolean;
  readonly shadow: boolean;
  /** False when its line is a guess, so that it belongs in the summary. */
  readonly placed: boolean;
}

/** What one source of findings (the rules, the linters, the model) adds to a review. */
export interface Outcome {
  readonly drafts: readonly Draft[];
  readonly withheld: readonly (Draft & { readonly reason: string })[];
  readonly suppressions: readonly Suppression[];
  /** Work left undone, one sentence each. Any gap makes the review partial. */
  readonly gaps: readonly string[];
  readonly notices: readonly string[];
}

export const NO_OUTCOME: Outcome = { drafts: [], withheld: [], suppressions: [], gaps: [], notices: [] };

type Essentials = "source" | "priority" | "category" | "path" | "line" | "endLine" | "title";

export function draft(fields: Pick<Draft, Essentials> & Partial<Draft>): Draft {
  return {
    rule: null,
    guideline: null,
    side: "new",
    detail: "",
    suggestion: null,
    confidence: 1,
    secret: false,
    otherPlaces: [],
    otherRules: [],
    blocks: false,
    shadow: false,
    placed: true,
    ...fields,
  };
}

export function joinOutcomes(outcomes: readonly Partial<Outcome>[]): Outcome {
  return {
    drafts: outcomes.flatMap((outcome) => outcome.drafts ?? []),
    withheld: outcomes.flatMap((outcome) => outcome.withheld ?? []),
    suppressions: outcomes.flatMap((outcome) => outcome.suppressions ?? []),
    gaps: [...new Set(outcomes.flatMap((outcome) => outcome.gaps ?? []))],
    notices: [...new Set(outcomes.flatMap((outcome) => outcome.notices ?? []))],
  };
}
