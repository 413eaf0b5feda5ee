import type { Answer, Model, Question } from "../core/question.ts";
import { MODEL_DEFAULTS } from "./model-defaults.ts";

export interface OpenQuestion {
  /** Short, so that an agent copies it right. */
  readonly label: string;
  readonly question: Question;
  readonly answered: boolean;
}

/** The agent that calls the server, in the place of a model: a question waits until a later call answers it. */
export interface HostModel extends Model {
  /** This round's questions in order. Empty once all of them have answers. */
  round(): readonly OpenQuestion[];
  /** Says why the answer is refused, or null if it is taken. */
  answer(label: string, value: unknown): string | null;
  /** Leaves the open questions unanswered, and any later ones. */
  giveUp(): void;
}

interface Slot extends OpenQuestion {
  answered: boolean;
  readonly settle: (answer: Answer) => void;
}

const UNANSWERED: Answer = { ok: false, reason: "The agent did not answer." };

/** `onRound` is called when a whole round of questions is waiting. */
export function hostModel(name: string, signal: AbortSignal, onRound: () => void): HostModel {
  const answers = new Map<string, Promise<Answer>>();
  const slots = new Map<string, Slot>();
  const otherModels = new Set<string>();
  let round: Slot[] = [];
  let gaveUp = false;
  let taken = 0;

  function settle(slot: Slot, answer: Answer): void {
    slot.answered = true;
    slot.settle(answer);
    if (round.every(({ answered }) => answered)) round = [];
  }

  function giveUp(): void {
    gaveUp = true;
    for (const slot of round.filter(({ answered }) => !answered)) settle(slot, UNANSWERED);
  }

  function pose(question: Question): Promise<Answer> {
    if (question.model) otherModels.add(question.model);
    // The pipeline asks a whole round in one tick.
    if (round.length === 0) queueMicrotask(onRound);
    return new Promise((resolve) => {
      const slot = { label: `q${slots.size + 1}`, question, answered: false, settle: resolve };
      slots.set(slot.label, slot);
      round.push(slot);
    });
  }

  signal.addEventListener("abort", giveUp, { once: true });
  return {
    name,
    // The same window as a hosted model's gives the same questions as in CI.
    contextTokens: MODEL_DEFAULTS.contextTokens,
    async ask(question: Question): Promise<Answer> {
      const answer = answers.getOrInsertComputed(question.id, () =>
        gaveUp ? Promise.resolve(UNANSWERED) : pose(question),
      );
      return answer.finally(() => signal.throwIfAborted());
    },
    usage: () => ({ requests: taken, promptTokens: 0, replyTokens: 0, cacheHits: 0 }),
    notices: () => [...otherModels].map((model) => `A rule asks for the model ${model}. ${name} was asked instead.`),
    round: () => round,
    answer(label: string, value: unknown): string | null {
      const slot = slots.get(label);
      if (!slot) return "This review has no such question.";
      if (slot.answered) return "It is closed already, and its first answer stands.";
      const fault = slot.question.check(value);
      if (fault !== null) return `It does not fit the answer schema. ${fault}`;
      taken++;
      settle(slot, { ok: true, value, memo: slot.question.memo });
      return null;
    },
    giveUp,
  };
}
