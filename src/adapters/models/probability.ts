import type { ChosenToken } from "./transport.ts";

/** The probability of the tokens that spell `property`'s value, unless its place in the text is in doubt. */
export function probabilityOf(property: string, tokens: readonly ChosenToken[]): number | undefined {
  const text = tokens.map(({ token }) => token).join("");
  const answerStart = text.lastIndexOf("</think>");
  const [place, rival] = [...text.matchAll(/"([^"\\]*)"\s*:\s*(?:"([^"]*)"|([\w.+-]+))/dg)].filter(
    (match) => match[1] === property && match.index > answerStart,
  );
  const span = place?.indices?.[2] ?? place?.indices?.[3];
  if (!span || rival) return undefined;
  let offset = 0;
  let sum = 0;
  for (const { token, logprob } of tokens) {
    if (offset < span[1] && offset + token.length > span[0]) sum += logprob;
    offset += token.length;
  }
  return Math.min(1, Math.exp(sum));
}
