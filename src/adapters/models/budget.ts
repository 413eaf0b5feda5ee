import type { Usage } from "../../core/review.ts";

export interface Limits {
  readonly timeoutMs: number;
  readonly deadlineMs: number;
  readonly concurrency: number;
  readonly maxTokens: number;
  readonly maxRequests: number;
}

/** What one run has spent, on all of its models. */
export interface Budget {
  /** Counts a request and its estimated prompt, or says which budget that would pass. */
  reserve(estimate: number): string | null;
  /** Replaces a reserved estimate with what the request took. */
  settle(estimate: number, promptTokens: number, replyTokens: number): void;
  spent(): Omit<Usage, "cacheHits">;
}

export function createBudget({ maxTokens, maxRequests }: Limits): Budget {
  const spent = { requests: 0, promptTokens: 0, replyTokens: 0 };
  return {
    reserve(estimate: number): string | null {
      if (spent.requests >= maxRequests) return `The request budget of ${maxRequests} is spent (--max-requests)`;
      if (spent.promptTokens + spent.replyTokens + estimate > maxTokens) {
        return `The token budget of ${maxTokens} has too little left (--max-tokens)`;
      }
      spent.requests++;
      spent.promptTokens += estimate;
      return null;
    },
    settle(estimate: number, promptTokens: number, replyTokens: number): void {
      spent.promptTokens += promptTokens - estimate;
      spent.replyTokens += replyTokens;
    },
    spent: () => ({ ...spent }),
  };
}

/** A timer's longest wait. Node fires a longer one at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function duration(ms: number): string {
  return ms >= 60_000 && ms % 60_000 === 0 ? `${ms / 60_000}m` : `${Math.round(ms) / 1000}s`;
}
