import * as z from "zod";
import { digest } from "./digest.ts";
import type { Usage } from "./review.ts";

/** A bounded request, answered by a model or by a host agent. Its text holds no secret. */
export interface Question {
  /** Names the content, and so keys the cache: questions with one id may share one answer. */
  readonly id: string;
  /** What it is for, such as `review`, `verify` or `rule`. Also the schema's name on the wire. */
  readonly purpose: string;
  /** The same for every question of one purpose, so that providers' prompt caches hit. */
  readonly system: string;
  readonly prompt: string;
  /** JSON Schema: an object at the root, every property required, and no bounds. */
  readonly schema: Readonly<Record<string, unknown>>;
  /** Says what is wrong with a reply, or null if it can be used. */
  readonly check: (value: unknown) => string | null;
  /** A model that a rule asks for in place of the main one. */
  readonly model?: string;
  /** A top-level property with a closed set of values, whose probability is wanted. */
  readonly measure?: string;
  /** JSON data that is cached with the answer and given back with it, for what the id leaves out. */
  readonly memo?: unknown;
}

export type Answer =
  | {
      readonly ok: true;
      /** Has passed the question's `check`. */
      readonly value: unknown;
      /** Of the `measure` property's value, where the provider gives log-probabilities. */
      readonly probability?: number;
      /** The `memo` of the question that this answer was first given to. */
      readonly memo?: unknown;
    }
  | { readonly ok: false; readonly reason: string };

/** Work that needs answers: it yields rounds of questions, and takes each round's answers in the same order. */
export type Steps<Result> = AsyncGenerator<readonly Question[], Result, readonly Answer[]>;

/** One run's access to models, with its cache, retries and budgets. */
export interface Model {
  readonly name: string;
  /** How many tokens a request and its reply may take together. */
  readonly contextTokens: number;
  /**
   * An outage, a spent budget or a nonsense reply is an answer that is not `ok`.
   * Rejects only when the run cannot go on: a refused key, an unknown model, or cancellation.
   */
  ask(question: Question): Promise<Answer>;
  usage(): Usage;
  /** What the user should know of the run so far, such as a rule's model that gave way to the main one. */
  notices(): readonly string[];
}

interface Wording extends Pick<Question, "purpose" | "system" | "prompt" | "model" | "measure" | "memo"> {
  /** Checks replies in place of the schema that is asked for, where less than that will do. */
  readonly accept?: z.ZodType;
}

/** A question whose reply is described and checked by `reply`. Its id comes from its wording, unless `key` is given. */
export function question({ accept, ...wording }: Wording, reply: z.ZodType, key: unknown = wording.prompt): Question {
  const { $schema: _, ...schema } = z.toJSONSchema(reply, {
    // Providers refuse bounds and defaults in a strict schema; `check` enforces them.
    override: ({ jsonSchema }) => {
      for (const keyword of ["minimum", "maximum", "minLength", "maxLength", "default"]) delete jsonSchema[keyword];
    },
  });
  const check = (value: unknown): string | null => {
    const { error } = (accept ?? reply).safeParse(value);
    return error ? z.prettifyError(error) : null;
  };
  return { ...wording, id: digest([wording.purpose, wording.system, wording.model, schema, key]), schema, check };
}

/** Runs steps to their end. */
export async function answerSteps<Result>(
  steps: Steps<Result>,
  ask: (question: Question) => Promise<Answer>,
): Promise<Result> {
  let step = await steps.next([]);
  while (!step.done) step = await steps.next(await Promise.all(step.value.map(ask)));
  return step.value;
}

/** Runs two pieces of work side by side, so that their questions share rounds. */
export async function* together<A, B>(first: Steps<A>, second: Steps<B>): Steps<[A, B]> {
  let [a, b] = await Promise.all([first.next([]), second.next([])]);
  while (!a.done || !b.done) {
    const split = a.done ? 0 : a.value.length;
    const answers = yield [...(a.done ? [] : a.value), ...(b.done ? [] : b.value)];
    [a, b] = await Promise.all([
      a.done ? a : first.next(answers.slice(0, split)),
      b.done ? b : second.next(answers.slice(split)),
    ]);
  }
  return [a.value, b.value];
}
