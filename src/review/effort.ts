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
  balanced: { listingTokens: 4500, relatedShare: 0.5, margin: 6, readings: 1, lookUps: 1 },
  deep: { listingTokens: 3000, relatedShare: 1.5, margin: 15, readings: 2, lookUps: 2 },
} as const satisfies Record<string, EffortProfile>;

export type Effort = keyof typeof EFFORTS;

/** The tokens that each part of a review request may take. */
export interface Allowance {
  readonly listing: number;
  readonly related: number;
  readonly guidelines: number;
  readonly overview: number;
}

const MOST_GUIDELINES = 6000;
const MOST_OVERVIEW = 1600;
/** The system prompt and the schema. */
const INSTRUCTIONS = 1100;
/** A quarter of the window is for the reply, and a little for the estimate's error. */
const PROMPT_SHARE = 0.7;

/** Shrinks every part alike until the request fits the model's window. */
export function allowanceFor(effort: EffortProfile, contextTokens: number): Allowance {
  const related = effort.listingTokens * effort.relatedShare;
  const room = Math.max(600, PROMPT_SHARE * contextTokens - INSTRUCTIONS);
  const scale = Math.min(1, room / (effort.listingTokens + related + MOST_GUIDELINES + MOST_OVERVIEW));
  // In a small window the diff keeps at least half of the room.
  const listing = Math.min(effort.listingTokens, Math.max(scale * effort.listingTokens, room / 2));
  const rest = Math.min(1, (room - listing) / (related + MOST_GUIDELINES + MOST_OVERVIEW));
  return { listing, related: rest * related, guidelines: rest * MOST_GUIDELINES, overview: rest * MOST_OVERVIEW };
}
