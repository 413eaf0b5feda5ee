import * as fc from "fast-check";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { httpFailure } from "../../src/adapters/models/failure.ts";
import { createGate } from "../../src/adapters/models/gate.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const open = (concurrency) => createGate(concurrency, Number.POSITIVE_INFINITY, () => {});

it("sends at most 20 requests into an outage, whenever it starts and however replies interleave", async () => {
  const delays = fc.array(fc.nat(3000), { minLength: 1, maxLength: 20 });
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 16 }),
      fc.nat(40),
      fc.nat(2),
      delays,
      async (concurrency, good, strain, waits) => {
        const gate = open(concurrency);
        let [sent, running, most] = [0, 0, 0];
        const all = Array.from({ length: 100 }, async () => {
          const { leave } = await gate.enter(false);
          if (!leave) return;
          const number = ++sent;
          most = Math.max(most, ++running);
          await new Promise((resolve) => setTimeout(resolve, waits[number % waits.length]));
          running--;
          leave(number <= good ? { is: "answered" } : { is: "failed", reason: "down", strain });
        });
        await vi.runAllTimersAsync();
        await Promise.all(all);
        expect(sent - good).toBeGreaterThan(0);
        expect(sent - good).toBeLessThanOrEqual(20);
        expect(most).toBeLessThanOrEqual(concurrency);
      },
    ),
    { numRuns: 60 },
  );
});

it("holds every request for a Retry-After", async () => {
  const gate = open(8);
  (await gate.enter(false)).leave({ is: "failed", reason: "429", strain: 1, retryAfterMs: 120_000 });
  const entered = vi.fn();
  void gate.enter(false).then(entered);
  await vi.advanceTimersByTimeAsync(119_000);
  expect(entered).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1001);
  expect(entered).toHaveBeenCalledWith({ leave: expect.any(Function) });
});

it("reads a wait as seconds, a date, milliseconds or Gemini's field", () => {
  vi.setSystemTime("2027-01-01T00:00:00Z");
  const wait = (headers, body = "") => httpFailure(429, body, new Headers(headers)).retryAfterMs;
  expect(wait({ "retry-after": "2" })).toBe(2000);
  expect(wait({ "retry-after": "Fri, 01 Jan 2027 00:00:30 GMT" })).toBe(30_000);
  expect(wait({ "retry-after-ms": "250", "retry-after": "1" })).toBe(250);
  expect(wait({}, '{"retryDelay": "7s"}')).toBe(7000);
  expect(wait({ "retry-after": "soon" })).toBe(0);
});
