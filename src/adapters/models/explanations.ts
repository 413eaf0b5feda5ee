import { PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import { TOO_LONG } from "./dialect.ts";
import type { Failure } from "./failure.ts";
import type { Endpoint } from "./transport.ts";

const MAX_QUOTED = 300;
const OTHER_KEYS = [
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
];

/** A server's or a model's words as one short line, without the keys that servers like to echo. */
export function quotable(text: string, endpoint: Endpoint, env: Environment): string {
  const inQuery = URL.parse(endpoint.url)?.searchParams.values() ?? [];
  const keys = [endpoint.key, ...OTHER_KEYS.map((name) => env[name]?.trim() ?? ""), ...inQuery];
  const line = keys
    .filter((key) => key.length > 3)
    .flatMap((key) => [key, encodeURIComponent(key)])
    .reduce((rest, key) => rest.replaceAll(key, "[key]"), text)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED)}…` : line;
}

export function failureReason(failure: Failure, endpoint: Endpoint, env: Environment): string {
  const what = failure.kind === "quota" ? "is out of quota" : "failed";
  const reason = `The model ${endpoint.label} ${what}: ${quotable(failure.message, endpoint, env)}`;
  if (TOO_LONG.test(failure.message)) return `${reason} (set --context-tokens to what the model can hold)`;
  return /certificate/i.test(reason) ? `${reason} (name a private CA in NODE_EXTRA_CA_CERTS)` : reason;
}

export function inPullRequestCi(env: Environment): boolean {
  return Boolean(env.GITHUB_HEAD_REF || env.CI_MERGE_REQUEST_IID);
}

export function missingKeyReason({ label, provider, missing, keyVariable }: Endpoint, env: Environment): string {
  const login = provider === "claude-code" ? ", and `claude` is not logged in" : "";
  const forks = inPullRequestCi(env) ? " (CI gives no secrets to pull requests from forks)" : "";
  return `The model ${label} was not asked: ${missing ?? keyVariable} is not set${login}${forks}`;
}

/** The error for a failure that shows the model to be wrongly set up, or null. */
export function setUpError(failure: Failure, endpoint: Endpoint, env: Environment): PlumblineError | null {
  const { label, provider, model, key, keyVariable, url, byUrl } = endpoint;
  const server = provider === "claude-code" ? "Claude Code's service" : new URL(url).origin;
  const said = quotable(failure.message, endpoint, env);
  if (failure.kind === "key") {
    const keyless = !key && provider !== "bedrock";
    const login = provider === "claude-code" ? "Log in to `claude` again, or set" : "Set";
    return new PlumblineError(
      `${server} refused ${keyless ? "a request with no key" : "the key"} for the model ${label} (${said})`,
      `${login} ${keyVariable} to a key that may use this model.`,
    );
  }
  if (failure.kind !== "unknown-model") return null;
  const check = byUrl
    ? "Check --model-name, and the path of the URL in --model."
    : "Check the model's name in --model.";
  return new PlumblineError(
    `${server} does not know the model ${label} (${said})`,
    provider === "ollama" ? `${check} \`ollama pull ${model}\` downloads it.` : check,
  );
}
