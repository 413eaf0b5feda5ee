import * as z from "zod";
import type { OpenQuestion } from "../app/mcp-host-model.ts";
import { digest } from "../core/digest.ts";
import { bytesOf, PAGE_BYTES, pageOf, paginate, partsOf } from "./pages.ts";

const formatSchema = z.object({
  id: z.string(),
  instructions: z.string(),
  answerSchema: z.record(z.string(), z.unknown()).describe("The JSON Schema that an answer must fit"),
});

const partSchema = z.object({
  id: z.string(),
  format: z.string().describe("The id of one of `formats`"),
  prompt: z.string(),
  part: z.int(),
  parts: z.int().describe("Above 1, the prompt goes on over that many entries: read them all, then answer once"),
});

export const questionPageSchema = z.object({
  open: z.int().describe("Questions of this round, on all pages, that have no answer yet"),
  formats: z.array(formatSchema).describe("How to answer, given once for all the questions that share it"),
  questions: z.array(partSchema),
});

interface Entry {
  readonly format: z.infer<typeof formatSchema>;
  readonly part: z.infer<typeof partSchema>;
  readonly answered: boolean;
}

const SHORTEST_PART = 8000;

function entriesOf({ label, answered, question: { purpose, system, schema, prompt } }: OpenQuestion): Entry[] {
  const format = { id: `${purpose}-${digest([system, schema], 6)}`, instructions: system, answerSchema: schema };
  const prompts = partsOf(prompt, Math.max(SHORTEST_PART, PAGE_BYTES - bytesOf(format)));
  return prompts.map((text, index) => ({
    format,
    answered,
    part: { id: label, format: format.id, prompt: text, part: index + 1, parts: prompts.length },
  }));
}

function sizeOf({ format, part }: Entry, page: readonly Entry[]): number {
  return bytesOf(part) + (page.some((entry) => entry.format.id === format.id) ? 0 : bytesOf(format));
}

/**
 * The open questions on one page of a round; by default, the first that has any.
 * Answered questions keep their room, so that no question moves to another page while subagents share the work.
 */
export function questionPage(
  round: readonly OpenQuestion[],
  number: number | undefined,
): z.infer<typeof questionPageSchema> & { page: number; pages: number } {
  const all = paginate(round.flatMap(entriesOf), sizeOf).map((page) => page.filter(({ answered }) => !answered));
  const { items, page, pages } = pageOf(all, number ?? all.findIndex((entries) => entries.length > 0) + 1);
  return {
    page,
    pages,
    open: round.filter(({ answered }) => !answered).length,
    formats: [...new Map(items.map(({ format }) => [format.id, format])).values()],
    questions: items.map(({ part }) => part),
  };
}
