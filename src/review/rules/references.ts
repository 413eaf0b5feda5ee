import pLimit from "p-limit";
import type { Masker } from "../../checks/secrets/masker.ts";
import { messageOf } from "../../core/error.ts";
import { holdsMask } from "../../core/mask.ts";
import type { ReadUrl } from "../../core/ports.ts";
import { fill, type Variables } from "../../policy/template.ts";

const MAX_URLS = 100;
const AT_ONCE = 4;

/** What an `http-context` action read, masked, or why it could not. */
export type Reference = { readonly text: string; readonly failure?: undefined } | { readonly failure: string };

export type ReadReference = (template: string, variables: Variables) => Promise<Reference>;

/** A captured string literal stands for its content. */
function escaped(value: string): string {
  const bare = /^(["'`])(.*)\1$/s.exec(value)?.[2] ?? value;
  if (holdsMask(bare)) throw new Error("its address would hold a secret");
  // A URL parser takes these for steps in the path, however they are escaped.
  if (bare === "." || bare === "..") throw new Error(`its address would hold "${bare}"`);
  return encodeURIComponent(bare);
}

/** Reads each address once in a review. */
export function referenceReader(readUrl: ReadUrl, masker: Masker): ReadReference {
  const texts = new Map<string, Promise<string>>();
  const limit = pLimit(AT_ONCE);
  return async (template, variables) => {
    try {
      const url = fill(template, variables, escaped).trim();
      if (!texts.has(url) && texts.size >= MAX_URLS) throw new Error(`a review reads at most ${MAX_URLS} addresses`);
      return { text: await texts.getOrInsertComputed(url, () => limit(() => readUrl(url)).then(masker.text)) };
    } catch (error) {
      return { failure: await masker.text(messageOf(error)) };
    }
  };
}
