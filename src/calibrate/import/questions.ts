import * as z from "zod";
import { digest } from "../../core/digest.ts";
import { type Question, question } from "../../core/question.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { clipped, fenced } from "../../review/rules/wording.ts";
import type { Citation, Part } from "./parts.ts";
import { DRAFT_TASK, EXAM_SYSTEM, IMPORT_SYSTEM, REVISE_TASK } from "./prompt.ts";
import { type Proposal, proposalsAccepted, proposalsReply } from "./proposal.ts";

const WHOLE_DOCUMENT = 8000;
const OPENING = 1500;

/** What every request about a document is told. */
export interface Setting {
  readonly layout: string;
  readonly contextTokens: number;
}

/** What trying a proposal showed. */
export interface Feedback {
  readonly proposal: Proposal;
  readonly faults: readonly string[];
  readonly existing: readonly string[];
}

/** The shared sections come first, so that a provider caches them across a document's parts. */
function briefing(part: Part, { layout, contextTokens }: Setting): string[] {
  const { path, text } = part.document;
  const fits = estimateTokens(text) <= Math.min(WHOLE_DOCUMENT, contextTokens / 5);
  const background = fits
    ? `# The whole document\n${fenced(text)}`
    : `# The document's opening\n${fenced(clipped(text, Math.min(OPENING, contextTokens / 12)))}`;
  const trail = part.blocks[0]?.trail.join(" > ");
  const isWhole = part.text.trim() === text.trim();
  return [
    ...(layout ? [`# The repository's largest folders\n${fenced(clipped(layout, contextTokens / 16))}`] : []),
    `The document is ${JSON.stringify(path)}.`,
    ...(isWhole ? [] : [background]),
    `# The part${trail && !isWhole ? `, which starts under: ${trail}` : ""}\n${fenced(part.text)}`,
  ];
}

function proposing(purpose: string, sections: readonly string[]): Question {
  const wording = { purpose, system: IMPORT_SYSTEM, prompt: sections.join("\n\n"), accept: proposalsAccepted };
  return question(wording, proposalsReply);
}

export function draftQuestion(part: Part, setting: Setting): Question {
  return proposing("import", [...briefing(part, setting), DRAFT_TASK]);
}

export function reviseQuestion(
  part: Part,
  setting: Setting,
  feedback: readonly Feedback[],
  missed: readonly Citation[],
): Question {
  const listed = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${title}\n${fenced(items.join("\n"))}`] : [];
  return proposing("import-revise", [
    ...briefing(part, setting),
    REVISE_TASK,
    ...feedback.flatMap(({ proposal, faults, existing }) => [
      `## Rule\n${JSON.stringify(proposal)}`,
      ...listed("It failed:", faults),
      ...listed("It matches this existing code:", existing),
    ]),
    ...listed(
      "## Statements that were passed over",
      missed.map(({ sentence }) => sentence),
    ),
  ]);
}

/** One example, as put to a model that is not told which kind it is. */
interface ExamItem {
  readonly proposal: Proposal;
  readonly kind: "flagged" | "allowed";
  readonly number: number;
}

export const examAccepted = z.object({
  answers: z.array(z.object({ number: z.coerce.number(), answer: z.coerce.string() })),
});

/** Asks all of a part's questions about their examples in one request. Answers are numbered as `order`, from 1. */
export function examQuestion(items: readonly ExamItem[]): { question: Question; order: ExamItem[] } {
  const exampleOf = ({ proposal, kind, number }: ExamItem): Proposal["flagged"][number] | undefined =>
    proposal[kind][number - 1];
  const order: ExamItem[] = [];
  const sections = [...new Set(items.map(({ proposal }) => proposal))].flatMap((proposal) => {
    // Shuffled, so that a place in the list gives no answer away.
    const own = items
      .filter((item) => item.proposal === proposal)
      .sort((a, b) => digest(exampleOf(a)).localeCompare(digest(exampleOf(b))));
    const pieces = own.map((item) => {
      const { path = "", before = "", code = "" } = exampleOf(item) ?? {};
      const earlier = before && `\nBefore the change it was:\n${fenced(before)}`;
      return `Piece ${order.push(item)}, ${path}:\n${fenced(code)}${earlier}`;
    });
    return [`# Rule: ${proposal.name}\n${proposal.description}\nQuestion: ${proposal.question}`, ...pieces];
  });
  const reply = z.object({ answers: z.array(z.object({ number: z.number(), answer: z.enum(["yes", "no"]) })) });
  const wording = { purpose: "import-exam", system: EXAM_SYSTEM, prompt: sections.join("\n\n"), accept: examAccepted };
  return { question: question(wording, reply), order };
}
