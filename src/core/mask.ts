/**
 * What stands in for a secret. It is a bare word, so that code still parses wherever the secret stood, and it is the same
 * for every value, so that it gives nothing away and cached answers stay valid.
 */
export const MASK = "PLUMBLINE_MASKED_SECRET";

/** Whether writing this text into code would put a mask in place of a real value. */
export function holdsMask(text: string): boolean {
  return text.includes(MASK);
}

/** Whether this text has lost some of the code that it was read from: a secret, or bytes that are not UTF-8. */
export function isLossy(text: string): boolean {
  return holdsMask(text) || text.includes("\uFFFD");
}
