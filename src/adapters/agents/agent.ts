import { PlumblineError } from "../../core/error.ts";
import type { FixerReply } from "../../core/fixer.ts";
import type { Environment } from "../../core/host.ts";
import type { ProcessResult } from "../process.ts";

export interface AgentOptions {
  /** The operator's. Each agent passes on only what it needs. */
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  /** The agent's own name for the model to use, in place of its default. */
  readonly model?: string;
}

const BASICS = /^(?:PATH|USER|LOGNAME|LANG|(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|SYSTEMROOT)$/i;

/** What any program needs to start and reach its service, and the variables named. */
export function passedOn(env: Environment, names: readonly string[]): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value && (BASICS.test(name) || names.includes(name))),
  );
}

export function timeUp(name: string, { timeoutMs }: AgentOptions): FixerReply {
  return { ok: false, message: `${name} was stopped after ${Math.round(timeoutMs / 1000)} s` };
}

/** The reply of a program that did not end well. */
export function breakdown(
  name: string,
  result: ProcessResult,
  options: AgentOptions,
  cause = result.stderr,
): FixerReply {
  if (result.timedOut) return timeUp(name, options);
  return {
    ok: false,
    message: `${name} exited with ${result.code ?? "a signal"}: ${cause.trim().slice(-400) || "it gave no reason"}`,
  };
}

export function noLogin(name: string, advice: string): PlumblineError {
  return new PlumblineError(`${name} has no login, or its key was refused`, advice);
}
