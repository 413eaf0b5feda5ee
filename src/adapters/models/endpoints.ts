import { PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import { type Endpoint, HOSTED_CONTEXT } from "./transport.ts";

type Place = Omit<Endpoint, "label" | "model" | "byUrl">;

const UNKNOWN_CONTEXT = 32_768;
// Ollama reserves memory for the whole context, and by default queues all requests but one while their time runs.
const OLLAMA = { provider: "ollama", contextTokens: 8192, concurrency: 2, missing: null } as const;
const FORMS =
  "Use openai/, anthropic/, google/, azure/, bedrock/ or ollama/ and the model's name; claude-code; or an http(s) URL with --model-name.";

const PLACES: Readonly<Record<string, (env: Environment) => Place>> = {
  openai: (env) =>
    hosted("openai", env, ["OPENAI_API_KEY"], urlIn(env, "OPENAI_BASE_URL") || "https://api.openai.com/v1"),
  anthropic: (env) => {
    const url = urlIn(env, "ANTHROPIC_BASE_URL") || "https://api.anthropic.com";
    return hosted("anthropic", env, ["ANTHROPIC_API_KEY"], endingIn(url, "/v1"));
  },
  google: (env) => {
    const url = urlIn(env, "GOOGLE_GEMINI_BASE_URL") || "https://generativelanguage.googleapis.com";
    const keys = ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"] as const;
    return hosted("google", env, keys, endingIn(url, "/v1beta"));
  },
  azure: (env) => {
    const resource = env.AZURE_RESOURCE_NAME?.trim();
    const url = urlIn(env, "AZURE_OPENAI_ENDPOINT") || (resource ? `https://${resource}.openai.azure.com` : "");
    const base = url && `${url.replace(/\/openai(\/v1)?$/, "")}/openai/v1`;
    const place = hosted("azure", env, ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"], base);
    return url ? place : { ...place, missing: "AZURE_OPENAI_ENDPOINT" };
  },
  bedrock: (env) => {
    const region = awsRegion(env);
    const domain = `amazonaws.${region.startsWith("cn-") ? "com.cn" : region.startsWith("eusc-") ? "eu" : "com"}`;
    const url = urlIn(env, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME") || `https://bedrock-runtime.${region}.${domain}`;
    const place = hosted("bedrock", env, ["AWS_BEARER_TOKEN_BEDROCK"], url);
    const keyVariable = "AWS_BEARER_TOKEN_BEDROCK (or AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY)";
    const hasKey = place.key || (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY);
    return { ...place, keyVariable, missing: hasKey ? (region ? null : "AWS_REGION") : keyVariable };
  },
  ollama: (env) => {
    // Ollama's own client reads a bare host as http on its usual port.
    const host = env.OLLAMA_HOST?.trim() || "127.0.0.1";
    const url = host.includes("://") ? host : `http://${host}${/:\d+\/?$/.test(host) ? "" : ":11434"}`;
    return { ...OLLAMA, ...keyIn(env, ["OLLAMA_API_KEY"]), url: endingIn(checked(url, "OLLAMA_HOST"), "/api") };
  },
  "claude-code": (env) => ({
    ...hosted("claude-code", env, ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"], urlIn(env, "ANTHROPIC_BASE_URL")),
    // The user's own login may serve, and only the program knows.
    missing: null,
  }),
};

/** The endpoint for the values of `--model` and `--model-name`. */
export function endpointOf(spec: string, modelName: string, env: Environment): Endpoint {
  if (spec.includes("://")) return endpointAt(spec, modelName, env);
  const [provider, rest] = splitSpec(spec);
  const place = Object.hasOwn(PLACES, provider) ? PLACES[provider]?.(env) : undefined;
  if (!place) throw new PlumblineError(`"${spec.split("?")[0]}" does not name a model provider`, FORMS);
  const model = rest || modelName;
  if (!model && provider !== "claude-code") {
    throw new PlumblineError(`"${spec}" names a provider but no model`, `Write it as ${provider}/NAME.`);
  }
  return { ...place, model, label: model ? `${provider}/${model}` : provider, byUrl: false };
}

/** The models that rules may name. Beside a main model given by URL, a bare name is another model at that URL. */
export function allowedEndpoints(main: Endpoint, env: Environment): ReadonlyMap<string, Endpoint> {
  const entries = (env.PLUMBLINE_ALLOWED_MODELS ?? "").split(/[\s,]+/).filter(Boolean);
  const endpointFor = (entry: string): Endpoint => {
    if (entry === main.label) return main;
    if (Object.hasOwn(PLACES, splitSpec(entry)[0])) return endpointOf(entry, "", env);
    if (main.byUrl && !entry.includes("://")) return { ...main, model: entry, label: entry };
    throw new PlumblineError(
      `Entry ${entries.indexOf(entry) + 1} of PLUMBLINE_ALLOWED_MODELS does not name a model provider`,
      "Write each entry as provider/name, such as ollama/qwen2:7b.",
    );
  };
  return new Map([...entries, main.label].map((entry) => [entry, endpointFor(entry)]));
}

export function awsRegion(env: Environment): string {
  return (env.AWS_REGION || env.AWS_DEFAULT_REGION || "").trim();
}

function endpointAt(spec: string, model: string, env: Environment): Endpoint {
  const url = new URL(checked(spec, "The model's address"));
  if (!model) {
    throw new PlumblineError(`No model is named at ${url.origin}`, "Add --model-name, or set PLUMBLINE_MODEL_NAME.");
  }
  const path = url.pathname.replace(/\/+$/, "");
  const native = path.endsWith("/api/chat");
  url.pathname = path ? path.replace(native ? /\/chat$/ : /\/chat\/completions$/, "") : "/v1";
  const kind = native ? OLLAMA : ({ provider: "compatible", contextTokens: UNKNOWN_CONTEXT, missing: null } as const);
  return { ...kind, ...keyIn(env, ["PLUMBLINE_API_KEY"]), url: url.href, model, label: model, byUrl: true };
}

function splitSpec(spec: string): [provider: string, model: string] {
  const [provider = "", ...rest] = spec.split("/");
  return [provider.toLowerCase(), rest.join("/")];
}

type Variables = readonly [string, ...string[]];

function hosted(provider: Place["provider"], env: Environment, variables: Variables, url: string): Place {
  const { key, keyVariable } = keyIn(env, variables);
  return { provider, url, key, keyVariable, missing: key ? null : keyVariable, contextTokens: HOSTED_CONTEXT };
}

function keyIn(env: Environment, variables: Variables): Pick<Place, "key" | "keyVariable"> {
  const keyVariable = variables.find((name) => env[name]?.trim()) ?? variables[0];
  const key = env[keyVariable]?.trim() ?? "";
  // Otherwise the HTTP client would refuse the header, quoting it.
  if (/[^ -~]/.test(key)) {
    throw new PlumblineError(`${keyVariable} holds a line break or a character outside ASCII`, "Copy the key again.");
  }
  return { key, keyVariable };
}

function urlIn(env: Environment, variable: string): string {
  const value = env[variable]?.trim();
  return value ? checked(value, variable) : "";
}

function checked(address: string, source: string): string {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new PlumblineError(`${source} is not an http or https URL`, "Write it as https://host/path.");
  }
  if (url.username || url.password) {
    throw new PlumblineError(`${source} holds a user name or password`, "Put the key in its own variable.");
  }
  return url.href.replace(/\/+$/, "");
}

function endingIn(url: string, path: string): string {
  return url.endsWith(path) ? url : url + path;
}
