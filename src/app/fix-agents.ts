import { claudeCodeFixer } from "../adapters/agents/claude-code.ts";
import { codexFixer } from "../adapters/agents/codex.ts";
import { commandFixer } from "../adapters/agents/command.ts";
import { geminiFixer } from "../adapters/agents/gemini.ts";
import { modelFixer } from "../adapters/agents/model.ts";
import type { Confinement } from "../adapters/sandbox.ts";
import { PlumblineError } from "../core/error.ts";
import type { Fixer } from "../core/fixer.ts";
import type { Host } from "../core/host.ts";
import type { Model } from "../core/question.ts";
import type { Usage } from "../core/review.ts";
import { FIX_DEFAULTS, type FixOptions } from "./fix-options.ts";
import { openModel } from "./model.ts";
import { confinementFor } from "./sandbox-choice.ts";

/** A fix takes longer than a review, so each of its steps gets the model's budgets and deadline afresh. */
export interface Models {
  /** Null when none is named. */
  readonly open: (() => Promise<Model>) | null;
  usage(): Usage;
}

const CLIS = { "claude-code": claudeCodeFixer, codex: codexFixer, gemini: geminiFixer };
const FORGE_VARIABLE = /^(?:GITHUB|GH|GITLAB|GITEA|CI_JOB)_|^PLUMBLINE_(?!API_KEY$|MODEL)/i;

export async function openModels(options: FixOptions, host: Host): Promise<Models> {
  const opened = new Set<Model>();
  const next = options.openModel ?? ((): Promise<Model | null> => openModel(options, host));
  const open = async (): Promise<Model> => {
    const model = (await next()) as Model;
    opened.add(model);
    return model;
  };
  const sum = (field: keyof Usage): number => [...opened].reduce((total, model) => total + model.usage()[field], 0);
  return {
    open: (await next()) && open,
    usage: () => ({
      requests: sum("requests"),
      promptTokens: sum("promptTokens"),
      replyTokens: sum("replyTokens"),
      cacheHits: sum("cacheHits"),
    }),
  };
}

function commandConfinement(options: FixOptions, untrusted: boolean, host: Host): Omit<Confinement, "dir"> {
  const { agentEnv: names = [], agentSandbox: sandbox = options.sandbox } = options;
  const forbidden = names.find((name) => FORGE_VARIABLE.test(name));
  if (forbidden)
    throw new PlumblineError(
      `--agent-env cannot pass ${forbidden}`,
      "A fixer only edits files, and gets no access to the forge or the service.",
    );
  const usual = confinementFor(untrusted, { ...options, sandbox }, host);
  const keys = Object.fromEntries(names.map((name) => [name, host.env[name]]));
  return { ...usual, env: { ...usual.env, ...keys }, passed: names };
}

/** `untrusted` says that the code and comments may be someone else's. The known agents keep to the checkout anyway. */
export function openFixer(options: FixOptions, models: Models, untrusted: boolean, host: Host): Fixer | null {
  const [{ agent, agentCommand }, { env, signal }] = [options, host];
  const settings = {
    env,
    signal,
    timeoutMs: options.agentTimeoutMs ?? FIX_DEFAULTS.agentTimeoutMs,
    model: options.agentModel,
  };
  if (agentCommand !== undefined)
    return commandFixer(agentCommand, commandConfinement(options, untrusted, host), settings);
  if (agent !== undefined && agent !== "model") return CLIS[agent](settings);
  if (models.open) return modelFixer(models.open);
  if (agent === undefined) return null;
  throw new PlumblineError("--agent model needs a model", "Name one with --model or PLUMBLINE_MODEL.");
}
