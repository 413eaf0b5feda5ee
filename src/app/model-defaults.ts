import { HOSTED_CONTEXT } from "../adapters/models/transport.ts";

/** The limits on one run's model work. */
export const MODEL_DEFAULTS = {
  timeoutMs: 120_000,
  deadlineMs: 15 * 60_000,
  concurrency: 8,
  maxTokens: 2_000_000,
  maxRequests: 500,
  /** Of a hosted model. Ollama and other servers are taken to have less. */
  contextTokens: HOSTED_CONTEXT,
} as const;
