import type { Answer, Question, Steps } from "../../core/question.ts";

/** Runs many steps so that each round holds the next questions of all. Equal questions are asked once. */
export async function* inLockstep<Result>(all: readonly Steps<Result>[]): Steps<Result[]> {
  const results: Result[] = [];
  let running = all.map((steps, index) => ({ steps, index, asked: [] as readonly Question[] }));
  let answers = new Map<string, Answer>();
  for (;;) {
    const waiting: typeof running = [];
    // In turn, so that only one file's syntax tree is needed at a time.
    for (const { steps, index, asked } of running) {
      const step = await steps.next(asked.map(({ id }) => answers.get(id) as Answer));
      if (step.done) results[index] = step.value;
      else waiting.push({ steps, index, asked: step.value });
    }
    if (waiting.length === 0) return results;
    running = waiting;
    const questions = [
      ...new Map(waiting.flatMap(({ asked }) => asked.map((each) => [each.id, each] as const))).values(),
    ];
    const given = yield questions;
    answers = new Map(questions.map(({ id }, index) => [id, given[index] as Answer]));
  }
}
