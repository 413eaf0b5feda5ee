import type { Host } from "../core/host.ts";
import type { Answer, Question } from "../core/question.ts";
import { answerSteps } from "../core/question.ts";
import type { FileCoverage } from "../core/review.ts";
import { estimateTokens } from "../core/tokens.ts";
import { openModel } from "./model.ts";
import { MODEL_DEFAULTS } from "./model-defaults.ts";
import { openCase, startReview } from "./review.ts";
import type { ReviewOptions, Target } from "./review-options.ts";

/** What a review would send. Follow-up questions depend on the answers, so they are not in it. */
export interface Preview {
  readonly files: readonly FileCoverage[];
  readonly requests: readonly (Pick<Question, "purpose" | "system" | "prompt"> & { readonly tokens: number })[];
  readonly estimatedTokens: number;
}

const NOT_ASKED = "This is a preview.";

export async function previewTarget(target: Target, options: ReviewOptions, host: Host): Promise<Preview> {
  const reader = (await openModel(options, host)) ?? {
    name: "preview",
    contextTokens: options.contextTokens ?? MODEL_DEFAULTS.contextTokens,
  };
  const requests: Preview["requests"][number][] = [];
  const note = async ({ purpose, system, prompt, schema }: Question): Promise<Answer> => {
    requests.push({ purpose, system, prompt, tokens: estimateTokens(system + prompt + JSON.stringify(schema)) });
    return { ok: false, reason: NOT_ASKED };
  };
  const { files } = await answerSteps(
    await startReview(await openCase(target, options, host), reader, options, host),
    note,
  );
  return {
    files: files.map((file) => (file.reason === NOT_ASKED ? { ...file, status: "reviewed", reason: null } : file)),
    requests,
    estimatedTokens: requests.reduce((sum, request) => sum + request.tokens, 0),
  };
}
