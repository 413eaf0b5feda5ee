import { estimateTokenCount } from "tokenx";

/** An estimate that needs no vocabulary, holds for Chinese and Japanese, and counts special tokens as plain text. */
export function estimateTokens(text: string): number {
  return estimateTokenCount(text);
}
