import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { hostModel } from "../../src/app/mcp-host-model.ts";
import { createHandles, HANDLE_IDLE_MS, MOST_HANDLES } from "../../src/mcp/handles.ts";
import { bytesOf, PAGE_BYTES, paginate, partsOf, shortened } from "../../src/mcp/pages.ts";
import { standingOf } from "../../src/mcp/standing.ts";
import { closedQuestion, YES } from "../support/questions.ts";

const text = fc.string({ unit: fc.constantFrom("a", "\n", '"', "\u0001", "語", "😀"), maxLength: 400, size: "max" });

test("parts join to the text, and each fits", async () => {
  await fc.assert(
    fc.property(text, fc.integer({ min: 30, max: 200 }), (whole, limit) => {
      const parts = partsOf(whole, limit);
      expect(parts.join("")).toBe(whole);
      for (const part of parts) expect(bytesOf(part)).toBeLessThanOrEqual(limit);
    }),
  );
});

test("pages keep every item in order, and only a lone item may overflow one", async () => {
  await fc.assert(
    fc.property(fc.array(text), (items) => {
      const pages = paginate(items, bytesOf, 600);
      expect(pages.flat()).toEqual(items);
      for (const page of pages) expect(page.length < 2 || bytesOf(page) <= 601).toBe(true);
    }),
  );
});

test("an item larger than a page is cut, and says so", () => {
  const cut = shortened({ title: "Short", quote: "x".repeat(100_000) });
  expect(bytesOf(cut)).toBeLessThanOrEqual(PAGE_BYTES);
  expect(cut).toEqual({ title: "Short", quote: expect.stringMatching(/x… \[cut to fit\]$/) });
});

test("a question longer than a page comes in parts, and one asked twice is answered once", async () => {
  const agent = hostModel("agent", new AbortController().signal, () => {});
  const prompt = "A line of the prompt.\n".repeat(2000);
  const answers = Promise.all([agent.ask(closedQuestion(prompt)), agent.ask(closedQuestion(prompt))]);
  const state = { kind: "questions", agent, byRules: { files: [], violations: [], suggestions: [] } } as never;
  const [first, second] = [1, 2].map((page) => standingOf("r", state, page));
  expect(first).toMatchObject({ open: 1, pages: 2, next: expect.stringMatching(/q1 goes on.*page 2/) });
  expect(first.questions[0].prompt + second.questions[0].prompt).toBe(prompt);
  expect(agent.answer("q1", YES)).toBeNull();
  expect(await answers).toMatchObject([{ value: YES }, { value: YES }]);
});

test("handles are bounded in number and in age, and use keeps one alive", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const released = [];
  const handles = createHandles({ prefix: "review", from: "start_review", release: (value) => released.push(value) });
  const names = Array.from({ length: MOST_HANDLES }, (_, n) => handles.add(n));
  expect(names[0]).toMatch(/^review_[0-9a-f]{24}$/);
  handles.get(names[0]);
  handles.add("one more");
  expect(released).toEqual([1]);
  vi.advanceTimersByTime(HANDLE_IDLE_MS - 1);
  handles.get(names[0]);
  vi.advanceTimersByTime(1);
  expect(released).toHaveLength(MOST_HANDLES);
  expect(handles.get(names[0])).toBe(0);
  expect(() => handles.get(names[2])).toThrow(/expired/);
});
