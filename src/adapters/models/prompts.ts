import type { Question } from "../../core/question.ts";
import type { Turn } from "./transport.ts";

const MAX_QUOTED = 8000;

/** For an endpoint that does not take a schema, or does not show it to the model. */
export function formatInstruction({ schema }: Question): string {
  return `Reply with one JSON object and nothing else. It must match this JSON Schema:\n${JSON.stringify(schema)}`;
}

/** What follows the question in a request to repair `reply`. Providers refuse an empty turn. */
export function repairTurns(question: Question, reply: string, problem: string): Turn[] {
  return [
    { role: "assistant", text: [...reply].slice(-MAX_QUOTED).join("").trim() || "(no reply)" },
    {
      role: "user",
      text: `That reply cannot be used:\n${problem.slice(0, 2000)}\n\nAnswer again, in full. ${formatInstruction(question)}`,
    },
  ];
}
