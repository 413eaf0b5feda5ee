import * as z from "zod";
import type { Match } from "../../checks/match.ts";
import type { Hit } from "../../checks/matching.ts";
import { sideLines } from "../../checks/side-text.ts";
import type { FileChange } from "../../core/change.ts";
import { type Answer, type Question, question } from "../../core/question.ts";
import type { Query } from "../../policy/action-schema.ts";
import { fill, type Variables } from "../../policy/template.ts";
import { parseSide } from "../../syntax/parse.ts";
import { symbolAt } from "../../syntax/symbols.ts";
import { printPath } from "../listing.ts";
import { languageLine } from "../prompts/language.ts";
import { MATCH_SYSTEM, SECOND_OPINION_SYSTEM } from "./match-prompt.ts";
import type { Reference } from "./references.ts";
import type { RuleRun } from "./run.ts";
import { choiceIn, choicesOf, clipped, fenced, fieldsOf, printReferences, statedConfidence } from "./wording.ts";

const WITHIN_SYMBOL = 60;
const WITHOUT_SYMBOL = 12;
const LONGEST_LINE = 1000;
const MAX_TOKENS_OF_PART = 6000;

export interface Verdict {
  readonly answer: string;
  readonly confidence: number;
  /** From log-probabilities, as against the model's own word. */
  readonly measured: boolean;
  readonly reason: string;
  readonly fields: Readonly<Record<string, string>>;
}

/** What a question is about. */
export interface Matter extends Hit {
  readonly variables: Variables;
  readonly references: readonly Reference[];
}

function printEdits({ edits }: FileChange): string {
  const marked = (sign: string, lines: readonly string[]): string[] => lines.map((line) => `> ${sign}${line}`);
  return edits.map(({ removed, added }) => [...marked("-", removed), ...marked("+", added)].join("\n")).join("\n…\n");
}

/** With no line numbers, so that code which has only moved makes the same question. */
async function printCode(
  { file, side, range }: Match,
  { masker, modelFiles }: RuleRun,
  maxTokens: number,
): Promise<string> {
  if (!file) {
    const files = modelFiles.map(({ path, status }) => `> ${printPath(path)} (${status})`).join("\n");
    return `The match is the whole change, with these files:\n${fenced(clipped(files, maxTokens))}`;
  }
  const masked = await masker.file(file);
  const path = printPath(file.path);
  if (!range)
    return `The match is the change to ${path} (${file.status}):\n${fenced(clipped(printEdits(masked), maxTokens))}`;

  const source = await parseSide(file, side);
  const symbol = source && symbolAt(source, range.line);
  const lines = sideLines(masked, side);
  const printed = (margin: number): string => {
    const first = Math.max(symbol?.line ?? 1, range.line - margin);
    const last = Math.max(range.endLine, Math.min(symbol?.endLine ?? lines.length, range.endLine + margin));
    const rows = lines.slice(first - 1, last).map((text, index) => {
      const matched = first + index >= range.line && first + index <= range.endLine;
      return `${matched ? ">" : " "} ${text.slice(0, LONGEST_LINE)}`;
    });
    const heading = symbol && first > symbol.line ? [`  ${lines[symbol.line - 1]?.slice(0, LONGEST_LINE)}`, "  …"] : [];
    return [...heading, ...rows].join("\n");
  };
  let margin = symbol ? WITHIN_SYMBOL : WITHOUT_SYMBOL;
  let code = printed(margin);
  while (margin > 0 && clipped(code, maxTokens) !== code) {
    margin >>= 1;
    code = printed(margin);
  }
  const lead = side === "old" ? `${path} before the change, which removes the match` : `${path} after the change`;
  return `${lead}:\n${fenced(clipped(code, maxTokens))}`;
}

export async function matchQuestion(matter: Matter, query: Query, run: RuleRun, second: boolean): Promise<Question> {
  const { rule, match, variables, references } = matter;
  const share = Math.min(MAX_TOKENS_OF_PART, (run.contextTokens ?? 0) / 4);
  const fields = second ? [] : Object.entries(fieldsOf(rule, query));
  const about = [`Rule: ${rule.name}`, rule.description].filter(Boolean).join("\n");
  const evidence = [
    ...printReferences(references, share),
    await printCode(match, run, share),
    ...(match.text ? [`The matched code:\n${fenced(clipped(variables.get("match") ?? "", share / 8))}`] : []),
  ];
  const worded = (values: Variables): string => {
    const asked = [
      `Question: ${fill(query.prompt, values, (value) => clipped(value, share / 2)).trim()}`,
      `Allowed answers: ${choicesOf(query)
        .map((choice) => JSON.stringify(choice))
        .join(", ")}`,
      ...fields.map(([name, description]) => `Field ${name}: ${description}`),
      languageLine(run.language, "the reason and any other prose"),
    ];
    return [...(second ? [...evidence, about] : [about, ...evidence]), asked.join("\n")].join("\n\n");
  };
  const prompt = await run.masker.text(worded(variables));
  const verdict = { answer: z.enum(choicesOf(query)), confidence: z.number() };
  // The first answer comes before its reason, which would otherwise make its probability near 1 either way.
  const reply = second ? { reason: z.string(), ...verdict } : { ...verdict, reason: z.string() };
  const accept = z.object({
    answer: z.unknown().refine((answer) => choiceIn(query, answer) !== undefined, "Not one of the allowed answers"),
    confidence: statedConfidence,
  });
  return question(
    {
      purpose: "rule",
      system: second ? SECOND_OPINION_SYSTEM : MATCH_SYSTEM,
      prompt,
      model: query.model,
      measure: "answer",
      accept,
    },
    z.object({ ...reply, ...Object.fromEntries(fields.map(([name]) => [name, z.string()])) }),
    worded(new Map([...variables, ["line", ""]])),
  );
}

export function verdictOf({ rule }: Hit, query: Query, { value, probability }: Extract<Answer, { ok: true }>): Verdict {
  const reply = value as Readonly<Record<string, unknown>>;
  const textAt = (name: string): string => (typeof reply[name] === "string" ? reply[name].trim() : "");
  return {
    answer: choiceIn(query, reply.answer) ?? "",
    confidence: probability ?? statedConfidence.parse(reply.confidence),
    measured: probability !== undefined,
    reason: textAt("reason"),
    fields: Object.fromEntries(Object.keys(fieldsOf(rule, query)).map((name) => [name, textAt(name)])),
  };
}
