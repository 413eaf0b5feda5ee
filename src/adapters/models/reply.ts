import { jsonIn } from "../../core/json.ts";
import type { Question } from "../../core/question.ts";

export type Reading = { readonly value: unknown } | { readonly problem: string };

/** Each broken object can cost a pass over the rest of the text, so only so many are tried. */
const MAX_BROKEN = 16;

/** The value in a model's text. Broken JSON is never mended here: a guess could turn findings into none. */
export function readReply(text: string, check: Question["check"]): Reading {
  if (!text.trim()) return { problem: "The reply is empty." };
  const whole = parse(text.trim());
  const readings = "value" in whole ? [whole] : objectsIn(text);
  const broken = readings.find((reading) => "problem" in reading);
  if (broken) return broken;
  const values = readings.flatMap((reading) => ("value" in reading ? [reading.value] : []));
  const problems = values.map(check);
  const usable = values.filter((_, index) => problems[index] === null);
  if (usable.length === 0) return { problem: problems.at(-1) ?? "The reply holds no JSON object." };
  // An empty example beside the real answer must not be taken for it.
  const isRival = (value: unknown): boolean => Object.keys(Object(value)).some((key) => key in Object(usable[0]));
  if (new Set(values.filter(isRival).map((value) => JSON.stringify(value))).size > 1) {
    return { problem: "The reply holds several different answers." };
  }
  return { value: usable[0] };
}

/** The outermost objects that are not part of the model's reasoning, whose opening tag may be missing. */
function objectsIn(text: string): Reading[] {
  const mark = /\{\s*"|<(\/?)(?:think|thinking|reasoning)>/gi;
  let readings: Reading[] = [];
  let thinking = false;
  let broken = 0;
  for (let match = mark.exec(text); match; match = mark.exec(text)) {
    if (match[1] !== undefined) {
      thinking = match[1] === "";
      if (!thinking) readings = [];
    } else if (!thinking) {
      const end = endOfObject(text, match.index);
      const reading = parse(text.slice(match.index, end));
      readings.push(reading);
      if ("value" in reading) mark.lastIndex = end;
      else if (++broken > MAX_BROKEN) break;
    }
  }
  return readings;
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (inString && char === "\\") index++;
    else if (char === '"') inString = !inString;
    else if (!inString && char === "{") depth++;
    else if (!inString && char === "}" && --depth === 0) return index + 1;
  }
  return text.length;
}

function parse(text: string): Reading {
  const value = jsonIn(text);
  return value === undefined ? { problem: "The reply is not valid JSON." } : { value };
}
