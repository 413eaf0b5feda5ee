import { join, resolve } from "node:path";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Model } from "../core/question.ts";
import { cacheDirectory } from "./directories.ts";
import { MODEL_DEFAULTS } from "./model-defaults.ts";

export interface ModelOptions {
  /** `provider/name`, `claude-code` or an endpoint URL. `false` overrides `PLUMBLINE_MODEL`. */
  readonly model?: string | false;
  readonly modelName?: string;
  readonly contextTokens?: number;
  readonly timeoutMs?: number;
  readonly deadlineMs?: number;
  readonly concurrency?: number;
  readonly maxTokens?: number;
  readonly maxRequests?: number;
  readonly cacheDir?: string;
  readonly cache?: boolean;
}

/** One run's model, or null when none is named. The deadline starts now; nothing is sent until a question is asked. */
export async function openModel(options: ModelOptions, host: Host): Promise<Model | null> {
  const { env } = host;
  const spec = ((options.model ?? env.PLUMBLINE_MODEL) || "").trim();
  if (!spec) return null;
  const [{ allowedEndpoints, endpointOf }, { answerCache }, { createModel }] = await Promise.all([
    import("../adapters/models/endpoints.ts"),
    import("../adapters/models/answer-cache.ts"),
    import("../adapters/models/model.ts"),
  ]);
  const named = endpointOf(spec, (options.modelName || env.PLUMBLINE_MODEL_NAME || "").trim(), env);
  const main = {
    ...named,
    contextTokens: limit(options, "contextTokens", named.contextTokens, 1),
    concurrency: limit(options, "concurrency", named.concurrency ?? MODEL_DEFAULTS.concurrency, 1),
  };
  const cacheDir = options.cacheDir ? resolve(host.cwd, options.cacheDir) : cacheDirectory(env);
  return createModel({
    main,
    allowed: allowedEndpoints(main, env),
    cache: options.cache === false ? null : answerCache(join(cacheDir, "answers")),
    limits: {
      timeoutMs: limit(options, "timeoutMs", MODEL_DEFAULTS.timeoutMs, 1),
      deadlineMs: limit(options, "deadlineMs", MODEL_DEFAULTS.deadlineMs, 0),
      concurrency: limit(options, "concurrency", MODEL_DEFAULTS.concurrency, 1),
      maxTokens: limit(options, "maxTokens", MODEL_DEFAULTS.maxTokens, 0),
      maxRequests: limit(options, "maxRequests", MODEL_DEFAULTS.maxRequests, 0),
    },
    host,
  });
}

/** Asks, and says how far the questions have got. */
export function askWithProgress(model: Model, { progress }: Host): Model["ask"] {
  let [asked, answered] = [0, 0];
  return async (question) => {
    progress(`Asking ${model.name}: ${answered} of ${++asked} answered`);
    const answer = await model.ask(question);
    progress(`Asking ${model.name}: ${++answered} of ${asked} answered`);
    return answer;
  };
}

function limit(options: ModelOptions, name: keyof typeof MODEL_DEFAULTS, usual: number, least: number): number {
  const value = options[name] ?? usual;
  if (value >= least) return Math.floor(value);
  throw new PlumblineError(`The model option ${name} is ${value}`, `Give it a number, ${least} or more.`);
}
