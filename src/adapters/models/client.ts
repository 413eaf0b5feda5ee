import type { Host } from "../../core/host.ts";
import type { Answer, Question } from "../../core/question.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { Budget, Limits } from "./budget.ts";
import { adapt } from "./dialect.ts";
import { openExchange } from "./exchange.ts";
import { failureReason, inPullRequestCi, missingKeyReason, quotable, setUpError } from "./explanations.ts";
import { Failure, type FailureKind } from "./failure.ts";
import { createGate, type Ending } from "./gate.ts";
import { probabilityOf } from "./probability.ts";
import { formatInstruction, repairTurns } from "./prompts.ts";
import { readReply } from "./reply.ts";
import type { Call, Completion, Dialect, Endpoint, Turn } from "./transport.ts";

/** What the clients of one run share. */
export interface Run {
  readonly host: Host;
  readonly limits: Limits;
  readonly budget: Budget;
  readonly deadlineAt: number;
  /** Aborted by cancellation, the deadline, or a model that is wrongly set up. */
  readonly signal: AbortSignal;
}

/** How far a question has got. */
interface Attempt {
  readonly question: Question;
  readonly turns: readonly Turn[];
  readonly replyTokens: number;
  readonly strain: number;
  readonly repaired: boolean;
}

interface Step {
  readonly ending: Ending;
  readonly next: Attempt | Answer;
}

const MAX_REPLY_TOKENS = 16_384;
const CUT = "It was cut at the length limit (raise --context-tokens; if the model repeats itself, use a larger one).";
/** How Bedrock, Gemini and Anthropic say that a reply broke its format. Unlike a filter's refusal, that may not recur. */
const MALFORMED = /^(?:malformed_|schema_enforcement_failed)/i;
/** The failures that are tried again. Silence weighs more, because it is slow to show and seldom passes. */
const STRAIN: Partial<Record<FailureKind, number>> = { rate: 1, outage: 1, silence: 2 };
/** Below the gate's limit, so that one question that always fails does not end the others. */
const MAX_QUESTION_STRAIN = 4;

/** Asks one endpoint, with retries and one repair. Rejects if the model is wrongly set up, or the run's signal aborts. */
export function openClient(endpoint: Endpoint, run: Run): (question: Question) => Promise<Answer> {
  const { host, limits, budget, signal } = run;
  const { env } = host;
  const exchange = openExchange(endpoint, env, budget, limits.timeoutMs);
  const gate = createGate(
    Math.min(limits.concurrency, endpoint.concurrency ?? Infinity),
    run.deadlineAt,
    host.progress,
  );
  // Ollama holds a reply to the schema, but does not show the schema to the model.
  let dialect: Dialect = {
    mode: "schema",
    spelledOut: endpoint.provider === "ollama",
    logprobs: true,
    replyLimit: "usual",
  };
  let proven = false;
  if (endpoint.missing) gate.close(missingKeyReason(endpoint, env));
  signal.addEventListener("abort", () => gate.close("The run has ended"));

  async function send(attempt: Attempt): Promise<Step> {
    const { question, turns } = attempt;
    const system = dialect.spelledOut ? `${question.system}\n\n${formatInstruction(question)}` : question.system;
    const estimate = turns.reduce((sum, { text }) => sum + estimateTokens(text), estimateTokens(system));
    const overBudget = budget.reserve(estimate);
    if (overBudget) return { ending: { is: "unsent" }, next: { ok: false, reason: overBudget } };
    const logprobs = dialect.logprobs && question.measure !== undefined;
    const replyTokens = dialect.replyLimit === "none" ? undefined : attempt.replyTokens;
    const call = { question, system, turns, dialect, logprobs, replyTokens, signal };
    const result = await exchange(call, estimate);
    return result instanceof Failure ? afterFailure(attempt, call, result) : afterReply(attempt, result);
  }

  function afterFailure(attempt: Attempt, call: Call, failure: Failure): Step {
    const { kind, retryAfterMs } = failure;
    const keyless =
      kind === "no-login" || (kind === "key" && !proven && endpoint.byUrl && !endpoint.key && inPullRequestCi(env));
    const reason = keyless ? missingKeyReason(endpoint, env) : failureReason(failure, endpoint, env);
    const adapted = adapt(call, failure, proven);
    if (adapted) {
      // Requests in flight together are refused together, and only the first has news.
      if (dialect === call.dialect) dialect = adapted;
      return { ending: { is: "failed", reason, narrow: true }, next: attempt };
    }
    if (keyless || kind === "quota") gate.close(reason);
    // Once there are answers, a partial review is worth more than an error.
    const error = proven || keyless ? null : setUpError(failure, endpoint, env);
    if (error) throw error;
    const added = STRAIN[kind] ?? 0;
    // A rate limit is not the question's fault.
    const strain = attempt.strain + (kind === "rate" ? 0 : added);
    return {
      ending: { is: "failed", reason, strain: added, retryAfterMs, narrow: kind === "rate" || kind === "outage" },
      next: added > 0 && strain < MAX_QUESTION_STRAIN ? { ...attempt, strain } : { ok: false, reason },
    };
  }

  function afterReply(attempt: Attempt, { text, finish, finishReason, tokens }: Completion): Step {
    proven = true;
    const { question } = attempt;
    const unusable = (problem: string, change: Partial<Attempt> | null): Step => {
      const reason = `The model ${endpoint.label} gave no usable reply: ${quotable(problem, endpoint, env)}`;
      const next =
        change && !attempt.repaired ? { ...attempt, ...change, repaired: true } : { ok: false as const, reason };
      return { ending: { is: "failed", reason }, next };
    };
    if (finish === "length") return unusable(CUT, { replyTokens: attempt.replyTokens * 2 });
    if (finish === "other") return unusable(`It ended with ${finishReason}.`, MALFORMED.test(finishReason) ? {} : null);
    const reading = readReply(text, question.check);
    if ("problem" in reading) {
      // Some endpoints accept a schema and ignore it.
      if (!dialect.spelledOut && endpoint.byUrl) dialect = { ...dialect, spelledOut: true };
      return unusable(reading.problem, { turns: [...attempt.turns, ...repairTurns(question, text, reading.problem)] });
    }
    const probability = probabilityOf(question, tokens);
    return { ending: { is: "answered" }, next: { ok: true, value: reading.value, probability, memo: question.memo } };
  }

  async function pursue(attempt: Attempt, again: boolean): Promise<Answer> {
    signal.throwIfAborted();
    const pass = await gate.enter(again);
    signal.throwIfAborted();
    if ("closed" in pass) return { ok: false, reason: pass.closed };
    const { ending, next } = await send(attempt);
    pass.leave(ending);
    return "ok" in next ? next : pursue(next, true);
  }

  const replyTokens = Math.min(MAX_REPLY_TOKENS, Math.ceil(endpoint.contextTokens / 4));
  return (question) => {
    const turns = [{ role: "user", text: question.prompt }] as const;
    return pursue({ question, turns, replyTokens, strain: 0, repaired: false }, false);
  };
}
