import type { Model } from "../core/question.ts";
import type { ReviewOptions } from "./review-options.ts";

export const AGENTS = ["claude-code", "codex", "gemini", "model"] as const;

/** How fixes are made. All of these are the operator's choices. */
export interface FixerOptions {
  /** By default `model` if one is named. With no fixer, only rules' own suggestions are applied. */
  readonly agent?: (typeof AGENTS)[number];
  /** A shell command line, in place of `agent`. */
  readonly agentCommand?: string;
  readonly agentModel?: string;
  /** Variables with credentials that `agentCommand` needs. */
  readonly agentEnv?: readonly string[];
  /** For `agentCommand`, in place of `sandbox`. */
  readonly agentSandbox?: string;
  readonly agentTimeoutMs?: number;
  readonly rounds?: number;
  readonly parallel?: number;
  /** In place of the repository's. */
  readonly checks?: readonly string[];
  readonly checkTimeoutMs?: number;
  /** The command that fetches dependencies for the checks, or false for none. */
  readonly install?: string | false;
  readonly allowUnchecked?: boolean;
  /** Logins of other bots whose threads count. */
  readonly bots?: readonly string[];
  /** How long to wait for CI on the pushed commit. */
  readonly waitCiMs?: number;
}

/** With `dryRun`, the patch is made and proved, and nothing is written. */
export interface FixOptions extends ReviewOptions, FixerOptions {
  /** Gives the model for each step, in place of the one that the options name: for a caller that meters its use. */
  readonly openModel?: () => Promise<Model | null>;
}

export const FIX_DEFAULTS = {
  rounds: 2,
  parallel: 3,
  agentTimeoutMs: 600_000,
  checkTimeoutMs: 600_000,
  waitCiMs: 1_200_000,
};
