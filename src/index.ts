import { parseRequest } from "./app/request-schema.ts";
import { reviewTarget } from "./app/review.ts";
import type { ReviewOptions, Target } from "./app/review-options.ts";
import type { Environment } from "./core/host.ts";
import type { Review } from "./core/review.ts";

export type { ReviewOptions, Target } from "./app/review-options.ts";
export { PlumblineError } from "./core/error.ts";
export type { Category, Priority } from "./core/priority.ts";
export type { FileCoverage, Finding, Review, Usage, Withheld } from "./core/review.ts";
export { type Format, render } from "./report/formats.ts";

export interface Request extends ReviewOptions {
  /** This branch's work, by default. */
  readonly target?: Target;
  readonly cwd?: string;
  /** Where models, keys and tokens are read. `process.env` by default. */
  readonly env?: Environment;
  readonly signal?: AbortSignal;
  readonly onProgress?: (message: string) => void;
}

/** Reviews a change as `plumbline review` does. Rejects with a `PlumblineError` where the command would exit 2. */
export async function review({ cwd, env, signal, onProgress, ...given }: Request = {}): Promise<Review> {
  const { target, ...options } = parseRequest(given);
  return reviewTarget(target ?? { kind: "branch" }, options, {
    cwd: cwd ?? process.cwd(),
    env: env ?? process.env,
    signal: signal ?? new AbortController().signal,
    progress: onProgress ?? (() => {}),
  });
}
