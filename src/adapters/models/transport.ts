import type { Environment } from "../../core/host.ts";
import type { Question } from "../../core/question.ts";

export const HOSTED_CONTEXT = 128_000;

/** A model that the operator named, and where it is. */
export interface Endpoint {
  readonly provider: string;
  readonly load: () => Promise<{ readonly connect: (endpoint: Endpoint, env: Environment) => Transport }>;
  /** Its name in reports and messages. */
  readonly label: string;
  /** Its name on the wire. */
  readonly model: string;
  /** The base URL. Its query may hold a key, so only its origin is ever shown. */
  readonly url: string;
  /** The operator gave a URL, not a provider's name. */
  readonly byUrl: boolean;
  readonly key: string;
  /** Where the key comes from, for advice. */
  readonly keyVariable: string;
  /** The variables that must be set before anything can be sent. */
  readonly missing: string | null;
  readonly contextTokens: number;
  /** In place of the usual default. */
  readonly concurrency?: number;
}

/** What an endpoint has been found to accept. */
export interface Dialect {
  readonly mode: "schema" | "json" | "prompt";
  /** The schema is also written into the system prompt. */
  readonly spelledOut: boolean;
  readonly logprobs: boolean;
  readonly replyLimit: "usual" | "renamed" | "none";
}

export interface Turn {
  readonly role: "user" | "assistant";
  readonly text: string;
}

export interface Call {
  readonly question: Question;
  readonly system: string;
  readonly turns: readonly Turn[];
  readonly dialect: Dialect;
  readonly logprobs: boolean;
  readonly replyTokens: number | undefined;
  readonly signal: AbortSignal;
}

export interface ChosenToken {
  readonly token: string;
  readonly logprob: number;
  /** The likeliest tokens for this place. */
  readonly top_logprobs?: readonly ChosenToken[] | null;
}

export interface Completion {
  readonly text: string;
  readonly finish: "complete" | "length" | "other";
  /** The provider's own word for why it stopped. */
  readonly finishReason: string;
  readonly promptTokens: number | undefined;
  readonly replyTokens: number | undefined;
  readonly tokens: readonly ChosenToken[];
}

/** Sends one request, with no retry. */
export type Transport = (call: Call) => Promise<Completion>;
