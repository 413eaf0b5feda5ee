import { PlumblineError } from "../core/error.ts";
import type { Review } from "../core/review.ts";

export interface RenderOptions {
  readonly colour?: boolean;
  readonly elapsedMs?: number;
  /** The terminal's width. Without it, prose is not wrapped. */
  readonly columns?: number;
}

type Renderer = (review: Review, options: RenderOptions) => string;

const RENDERERS = {
  text: async () => (await import("./text.ts")).renderText,
  json: async () => (await import("./json.ts")).jsonText,
  markdown: async () => (await import("./markdown.ts")).renderMarkdown,
  github: async () => (await import("./github.ts")).renderGithub,
  sarif: async () => (await import("./sarif.ts")).renderSarif,
  codequality: async () => (await import("./codequality.ts")).renderCodeQuality,
  rdjson: async () => (await import("./rdjson.ts")).renderRdjson,
} satisfies Record<string, () => Promise<Renderer>>;

export type Format = keyof typeof RENDERERS;
export const FORMATS = Object.keys(RENDERERS) as readonly Format[];

/** The whole output, with its final newline. */
export async function render(review: Review, format: Format, options: RenderOptions = {}): Promise<string> {
  if (!FORMATS.includes(format))
    throw new PlumblineError(`There is no format "${format}"`, `Give one of ${FORMATS.join(", ")}.`);
  const renderer: Renderer = await RENDERERS[format]();
  return renderer(review, options);
}
