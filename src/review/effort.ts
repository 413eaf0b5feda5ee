export interface EffortProfile {
  /** Tokens of numbered diff in one request. Smaller requests are read more closely and answered in parallel. */
  readonly listingTokens: number;
  /** Tokens of definitions and callers, for each token of numbered diff. */
  readonly relatedShare: number;
  /** Unchanged lines around each edit, at least. */
  readonly margin: number;
  readonly readings: 1 | 2;
  /** Rounds of look-ups that may settle a finding. */
  readonly lookUps: number;
}

export const EFFORTS = {
  fast: { listingTokens: 9000, relatedShare: 0, margin: 5, readings: 1, lookUps: 1 },
  balanced: { listingTokens: 4000, relatedShare: 0.4, margin: 5, readings: 1, lookUps: 1 },
  deep: { listingTokens: 3000, relatedShare: 1.5, margin: 15, readings: 2, lookUps: 2 },
} as const satisfies Record<string, EffortProfile>;

export type Effort = keyof typeof EFFORTS;

/** The tokens that each part of a review request may take. */
export interface Allowance {
  readonly listing: number;
  readonly related: number;
  readonly overview: number;
}

const MOST_OVERVIEW = 1600;
const MOST_GUIDELINES = 12_000;
const MOST_ADDITIONS = 9000;
/** The system prompt and the schema. */
const INSTRUCTIONS = 900;
/** A quarter of the window is for the reply, and a little for the estimate's error. */
const PROMPT_SHARE = 0.7;

function roomIn(contextTokens: number): number {
  return Math.max(600, PROMPT_SHARE * contextTokens - INSTRUCTIONS);
}

/** Shrinks every part alike until the request fits the model's window. */
export function allowanceFor({ listingTokens, relatedShare }: EffortProfile, contextTokens: number): Allowance {
  const scale = Math.min(1, roomIn(contextTokens) / (listingTokens * (1 + relatedShare) + MOST_OVERVIEW));
  const listing = scale * listingTokens;
  return { listing, related: listing * relatedShare, overview: scale * MOST_OVERVIEW };
}

export function guidelineAllowance(contextTokens: number): { readonly listing: number; readonly guidelines: number } {
  const scale = Math.min(1, roomIn(contextTokens) / (MOST_ADDITIONS + MOST_GUIDELINES));
  return { listing: scale * MOST_ADDITIONS, guidelines: scale * MOST_GUIDELINES };
}
