import * as z from "zod";
import type { Question } from "../../core/question.ts";
import type { ChosenToken } from "./transport.ts";

const properties = z.record(z.string(), z.object({ enum: z.array(z.unknown()).catch([true, false]) })).catch({});

/** The probability of the value of the question's `measure`, unless its place among the tokens is in doubt. */
export function probabilityOf({ measure, schema }: Question, tokens: readonly ChosenToken[]): number | undefined {
  if (measure === undefined) return undefined;
  const text = tokens.map(({ token }) => token).join("");
  const answerStart = text.lastIndexOf("</think>");
  const [place, another] = [...text.matchAll(/"([^"\\]*)"\s*:\s*(?:"([^"]*)"|([\w.+-]+))/dg)].filter(
    (match) => match[1] === measure && match.index > answerStart,
  );
  const span = place?.indices?.[2] ?? place?.indices?.[3];
  if (!span || another) return undefined;
  const [start, end] = span;
  const value = text.slice(start, end).toLowerCase();
  const values = properties.parse(schema.properties)[measure]?.enum.map((each) => String(each).toLowerCase()) ?? [];
  let offset = 0;
  let probability = 1;
  for (const chosen of tokens) {
    if (offset < end && offset + chosen.token.length > start) {
      probability *= shareOf(chosen, text.slice(start, offset), value, values);
    }
    offset += chosen.token.length;
  }
  return Math.min(1, probability);
}

/**
 * How strongly one token favours `value` over the other `values`. Local servers give the odds from before the schema
 * is applied, where a sure model may spend most of them on "Yes" or on prose, so the token's own odds say too little.
 */
function shareOf(chosen: ChosenToken, spelled: string, value: string, values: readonly string[]): number {
  const odds = (tokens: readonly ChosenToken[]): number =>
    tokens.reduce((sum, each) => sum + Math.exp(each.logprob), 0);
  const others = (chosen.top_logprobs ?? []).filter(({ token }) => token !== chosen.token);
  const begins = (word: string, { token }: ChosenToken): boolean => {
    const beginning = /[^\s":][^",}]*/.exec(spelled + token)?.[0].toLowerCase();
    return beginning !== undefined && word.startsWith(beginning);
  };
  const favour = odds([chosen, ...others.filter((other) => begins(value, other))]);
  const rivals = others.filter((other) => !begins(value, other) && values.some((word) => begins(word, other)));
  // A value that is not listed has at most the odds of the last listed token, and at most what is left.
  const listed = (chosen.top_logprobs ?? []).map(({ logprob }) => Math.exp(logprob));
  const unlisted = Math.max(0, Math.min(1 - odds([chosen, ...others]), ...listed));
  return favour && favour / (favour + (rivals.length > 0 ? odds(rivals) : unlisted));
}
