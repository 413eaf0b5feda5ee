import { claudeCodeFixer } from "../adapters/agents/claude-code.ts";
import { codexFixer } from "../adapters/agents/codex.ts";
import { commandFixer } from "../adapters/agents/command.ts";
import { geminiFixer } from "../adapters/agents/gemini.ts";
import { modelFixer } from "../adapters/agents/model.ts";
import { LOCATION_VARIABLES } from "../adapters/git/command.ts";
import { withoutCredentials } from "../checks/secrets/environment.ts";
import { PlumblineError } from "../core/error.ts";
import type { Fixer } from "../core/fixer.ts";
import type { Environment, Host } from "../core/host.ts";
import type { Model } from "../core/question.ts";
import type { Usage } from "../core/review.ts";
import { FIX_DEFAULTS, type FixOptions } from "./fix-options.ts";
import { openModel } from "./model.ts";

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

/** For a command in a checkout: no credential, and nothing that leads git or a script back to the user's repository. */
export function checkoutEnvironment(env: Environment): Environment {
  const leadsBack = (name: string): boolean =>
    LOCATION_VARIABLES.includes(name) ||
    /^(?:(?:OLD)?PWD|INIT_CWD|npm_(?:config_local_prefix|package_\w+|lifecycle_\w+)|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY))$/.test(
      name,
    );
  return Object.fromEntries(Object.entries(withoutCredentials(env)).filter(([name]) => !leadsBack(name)));
}

function commandEnvironment(names: readonly string[], env: Environment): Environment {
  const forbidden = names.find((name) => FORGE_VARIABLE.test(name));
  if (forbidden)
    throw new PlumblineError(
      `--agent-env cannot pass ${forbidden}`,
      "A fixer only edits files, and gets no access to the forge or the service.",
    );
  return { ...checkoutEnvironment(env), ...Object.fromEntries(names.map((name) => [name, env[name]])) };
}

export function openFixer(options: FixOptions, models: Models, { env, signal }: Host): Fixer | null {
  const { agent, agentCommand, agentEnv = [] } = options;
  const settings = {
    env,
    signal,
    timeoutMs: options.agentTimeoutMs ?? FIX_DEFAULTS.agentTimeoutMs,
    model: options.agentModel,
  };
  if (agentCommand !== undefined)
    return commandFixer(agentCommand, { ...settings, env: commandEnvironment(agentEnv, env) });
  if (agent !== undefined && agent !== "model") return CLIS[agent](settings);
  if (models.open) return modelFixer(models.open);
  if (agent === undefined) return null;
  throw new PlumblineError("--agent model needs a model", "Name one with --model or PLUMBLINE_MODEL.");
}
