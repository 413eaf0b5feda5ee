import { duration, MAX_TIMER_MS } from "./budget.ts";

/** The most requests that a failing endpoint is sent after its last usable answer. */
const MAX_FAILURES = 20;
/** Until an endpoint has answered, part of that allowance is kept for retries. */
const FIRST_WAVE = 12;
/** Waves of failed requests add their strain; at this much the endpoint is given up. */
const MAX_STRAIN = 6;
const FIRST_PAUSE_MS = 500;

/** How a request that was let through ended. */
export type Ending =
  | { readonly is: "answered" | "unsent" }
  | {
      readonly is: "failed";
      readonly reason: string;
      /** Above 0, every request pauses. */
      readonly strain?: number;
      readonly retryAfterMs?: number;
      /** Fewer requests go at once until one is answered. */
      readonly narrow?: boolean;
    };

type Pass = { readonly leave: (ending: Ending) => void } | { readonly closed: string };

/** Decides when each request to one endpoint may go: its concurrency, shared backoff and breaker. */
export interface Gate {
  /** Second tries go first, so that a fault that one retry cures is not taken for an outage. */
  enter(again: boolean): Promise<Pass>;
  close(reason: string): void;
}

export function createGate(concurrency: number, deadlineAt: number, onPause: (message: string) => void): Gate {
  const waiting: ((pass: Pass) => void)[] = [];
  let failed: number[] = [];
  let allowance = MAX_FAILURES;
  let width = Math.min(concurrency, FIRST_WAVE);
  let sent = 0;
  let running = 0;
  let strain = 0;
  let waves = 0;
  let lastOfWave = 0;
  let pausedUntil = 0;
  let lastReason = "";
  let closed: string | null = null;
  let timer: NodeJS.Timeout | undefined;

  function admit(): void {
    clearTimeout(timer);
    const spent = strain >= MAX_STRAIN || failed.length >= allowance;
    // A request that is still running may yet show that the endpoint works.
    if (spent && running === 0) closed ??= `${lastReason} (gave up after ${failed.length} failed requests)`;
    if (closed !== null) for (const resolve of waiting.splice(0)) resolve({ closed });
    if (spent || waiting.length === 0) return;
    const pause = pausedUntil - Date.now();
    if (pause > 0) timer = setTimeout(admit, Math.min(pause, MAX_TIMER_MS));
    while (pause <= 0 && waiting.length > 0 && running < width && failed.length + running < allowance) {
      const number = ++sent;
      running++;
      waiting.shift()?.({ leave: (ending) => leave(number, ending) });
    }
  }

  function leave(number: number, ending: Ending): void {
    if (ending.is === "answered") {
      // A slow answer says nothing of the requests that were sent after it.
      failed = failed.filter((other) => other > number);
      allowance = Math.max(MAX_FAILURES, concurrency + 4);
      width = Math.min(concurrency, width * 2);
      strain = 0;
      waves = 0;
    } else if (ending.is === "failed") {
      failed.push(number);
      lastReason = ending.reason;
      if (ending.narrow) width = Math.min(width, Math.max(2, width >> 1));
      if (ending.strain) backOff(number, ending.strain, ending.retryAfterMs ?? 0);
    }
    running--;
    // The caller may be about to try again, and must be in the queue first.
    setImmediate(admit);
  }

  function backOff(number: number, added: number, retryAfterMs: number): void {
    const now = Date.now();
    if (retryAfterMs > 0 && now + retryAfterMs >= deadlineAt) {
      closed ??= `${lastReason} (it asks for a wait of ${duration(retryAfterMs)}, which is past --deadline)`;
    }
    pausedUntil = Math.max(pausedUntil, now + retryAfterMs);
    // Requests that were in flight together fail together, and count as one wave.
    if (number <= lastOfWave) return;
    lastOfWave = sent;
    strain += added;
    pausedUntil = Math.max(pausedUntil, now + FIRST_PAUSE_MS * 2 ** waves++ * (0.5 + Math.random() / 2));
    if (closed === null && strain < MAX_STRAIN)
      onPause(`Waiting ${Math.ceil((pausedUntil - now) / 1000)}s: ${lastReason}`);
  }

  return {
    enter: (again) =>
      new Promise((resolve) => {
        if (again) waiting.unshift(resolve);
        else waiting.push(resolve);
        admit();
      }),
    close(reason: string): void {
      closed ??= reason;
      admit();
    },
  };
}
