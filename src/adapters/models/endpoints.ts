import { PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import { OLLAMA, PROVIDERS } from "./providers.ts";
import type { Endpoint } from "./transport.ts";
import { checked, keyIn } from "./variables.ts";

const COMPATIBLE = {
  provider: "compatible",
  load: () => import("./providers/compatible.ts"),
  contextTokens: 32_768,
  missing: null,
};
const NAMED = new Map(Object.entries(PROVIDERS));

function unknownProvider(spec: string): PlumblineError {
  const prefixes = [...NAMED.keys()].filter((name) => name !== "claude-code").map((name) => `${name}/`);
  return new PlumblineError(
    `"${spec.split("?")[0]}" does not name a model provider`,
    `Use ${prefixes.slice(0, -1).join(", ")} or ${prefixes.at(-1)} and the model's name; claude-code; or an http(s) URL with --model-name.`,
  );
}

/** The endpoint for the values of `--model` and `--model-name`. */
export function endpointOf(spec: string, modelName: string, env: Environment): Endpoint {
  if (spec.includes("://")) return endpointAt(spec, modelName, env);
  const [provider, rest] = splitSpec(spec);
  const named = NAMED.get(provider);
  if (!named) throw unknownProvider(spec);
  const place = { ...named.place(env), provider, load: named.load };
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
    if (NAMED.has(splitSpec(entry)[0])) return endpointOf(entry, "", env);
    if (main.byUrl && !entry.includes("://")) return { ...main, model: entry, label: entry };
    throw new PlumblineError(
      `Entry ${entries.indexOf(entry) + 1} of PLUMBLINE_ALLOWED_MODELS does not name a model provider`,
      "Write each entry as provider/name, such as ollama/qwen2:7b.",
    );
  };
  return new Map([...entries, main.label].map((entry) => [entry, endpointFor(entry)]));
}

function endpointAt(spec: string, model: string, env: Environment): Endpoint {
  const url = new URL(checked(spec, "The model's address"));
  if (!model) {
    throw new PlumblineError(`No model is named at ${url.origin}`, "Add --model-name, or set PLUMBLINE_MODEL_NAME.");
  }
  const path = url.pathname.replace(/\/+$/, "");
  const native = path.endsWith("/api/chat");
  url.pathname = path ? path.replace(native ? /\/chat$/ : /\/chat\/completions$/, "") : "/v1";
  const kind = native ? { ...OLLAMA, provider: "ollama", load: PROVIDERS.ollama.load } : COMPATIBLE;
  return { ...kind, ...keyIn(env, ["PLUMBLINE_API_KEY"]), url: url.href, model, label: model, byUrl: true };
}

function splitSpec(spec: string): [provider: string, model: string] {
  const [provider = "", ...rest] = spec.split("/");
  return [provider.toLowerCase(), rest.join("/")];
}
