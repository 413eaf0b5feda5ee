import { PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { type Budget, duration, MAX_TIMER_MS } from "./budget.ts";
import { asFailure, Failure } from "./failure.ts";
import type { Call, Completion, Endpoint, Transport } from "./transport.ts";

/** Sends a request whose `estimate` is reserved in the budget. Rejects if its signal aborts, or it cannot be sent. */
export type Exchange = (call: Call, estimate: number) => Promise<Completion | Failure>;

export function openExchange(endpoint: Endpoint, env: Environment, budget: Budget, timeoutMs: number): Exchange {
  let transport: Promise<Transport> | undefined;
  return async (call, estimate) => {
    transport ??= endpoint.load().then(({ connect }) => connect(endpoint, env));
    const send = await transport;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), Math.min(timeoutMs, MAX_TIMER_MS));
    try {
      const completion = await send({ ...call, signal: AbortSignal.any([call.signal, timeout.signal]) });
      const { promptTokens, replyTokens, text } = completion;
      budget.settle(estimate, promptTokens || estimate, replyTokens || estimateTokens(text));
      if (!promptTokens || !wasCut(endpoint, estimate, promptTokens)) return completion;
      return new Failure(
        "unusable",
        `it read ${promptTokens} of about ${estimate} tokens, and cut the rest to fit its context size`,
      );
    } catch (error) {
      // A request that was abandoned may still be billed, so its estimate stands.
      call.signal.throwIfAborted();
      if (timeout.signal.aborted) return new Failure("silence", `timed out after ${duration(timeoutMs)} (--timeout)`);
      budget.settle(estimate, 0, 0);
      if (error instanceof PlumblineError) throw error;
      return asFailure(error);
    } finally {
      clearTimeout(timer);
    }
  };
}

/** A local server may cut a prompt without a word. It then counts about one context's worth, far below our estimate. */
function wasCut({ byUrl, provider, contextTokens }: Endpoint, estimate: number, read: number): boolean {
  if (!(byUrl || provider === "ollama") || estimate < read * 1.25) return false;
  const usualSize = Math.max(2048, 2 ** Math.round(Math.log2(read)));
  return [contextTokens, usualSize].some((size) => Math.abs(read - size) <= size * 0.005);
}
