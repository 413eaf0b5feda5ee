import type { Environment } from "../../core/host.ts";
import { type Endpoint, HOSTED_CONTEXT } from "./transport.ts";
import { awsRegion, checked, keyIn, urlIn, type Variables } from "./variables.ts";

type Place = Omit<Endpoint, "provider" | "load" | "label" | "model" | "byUrl">;

interface Provider {
  /** Its SDK is loaded for the first request, so a review that is answered from the cache loads none. */
  readonly load: Endpoint["load"];
  readonly place: (env: Environment) => Place;
}

// Ollama reserves memory for the whole context, and by default queues all requests but one while their time runs.
export const OLLAMA = { contextTokens: 8192, concurrency: 2, missing: null } as const;

/** By the name that `--model` gives before its slash. */
export const PROVIDERS = {
  openai: {
    load: () => import("./providers/openai.ts"),
    place: (env) => hosted(env, ["OPENAI_API_KEY"], urlIn(env, "OPENAI_BASE_URL") || "https://api.openai.com/v1"),
  },
  anthropic: {
    load: () => import("./providers/anthropic.ts"),
    place(env) {
      const url = urlIn(env, "ANTHROPIC_BASE_URL") || "https://api.anthropic.com";
      return hosted(env, ["ANTHROPIC_API_KEY"], endingIn(url, "/v1"));
    },
  },
  google: {
    load: () => import("./providers/google.ts"),
    place(env) {
      const url = urlIn(env, "GOOGLE_GEMINI_BASE_URL") || "https://generativelanguage.googleapis.com";
      return hosted(
        env,
        ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
        endingIn(url, "/v1beta"),
      );
    },
  },
  azure: {
    load: () => import("./providers/azure.ts"),
    place(env) {
      const resource = env.AZURE_RESOURCE_NAME?.trim();
      const url = urlIn(env, "AZURE_OPENAI_ENDPOINT") || (resource ? `https://${resource}.openai.azure.com` : "");
      const base = url && `${url.replace(/\/openai(\/v1)?$/, "")}/openai/v1`;
      const place = hosted(env, ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"], base);
      return url ? place : { ...place, missing: "AZURE_OPENAI_ENDPOINT" };
    },
  },
  bedrock: {
    load: () => import("./providers/bedrock.ts"),
    place(env) {
      const region = awsRegion(env);
      const domain = `amazonaws.${region.startsWith("cn-") ? "com.cn" : region.startsWith("eusc-") ? "eu" : "com"}`;
      const url = urlIn(env, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME") || `https://bedrock-runtime.${region}.${domain}`;
      const place = hosted(env, ["AWS_BEARER_TOKEN_BEDROCK"], url);
      const keyVariable = "AWS_BEARER_TOKEN_BEDROCK (or AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY)";
      const hasKey = place.key || (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY);
      return { ...place, keyVariable, missing: hasKey ? (region ? null : "AWS_REGION") : keyVariable };
    },
  },
  ollama: {
    load: () => import("./providers/ollama.ts"),
    place(env) {
      // Ollama's own client reads a bare host as http on its usual port.
      const host = env.OLLAMA_HOST?.trim() || "127.0.0.1";
      const url = host.includes("://") ? host : `http://${host}${/:\d+\/?$/.test(host) ? "" : ":11434"}`;
      return { ...OLLAMA, ...keyIn(env, ["OLLAMA_API_KEY"]), url: endingIn(checked(url, "OLLAMA_HOST"), "/api") };
    },
  },
  "claude-code": {
    load: () => import("./providers/claude-code.ts"),
    place: (env) => ({
      ...hosted(env, ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"], urlIn(env, "ANTHROPIC_BASE_URL")),
      // The user's own login may serve, and only the program knows.
      missing: null,
    }),
  },
} satisfies Record<string, Provider>;

function hosted(env: Environment, variables: Variables, url: string): Place {
  const { key, keyVariable } = keyIn(env, variables);
  return { url, key, keyVariable, missing: key ? null : keyVariable, contextTokens: HOSTED_CONTEXT };
}

function endingIn(url: string, path: string): string {
  return url.endsWith(path) ? url : url + path;
}
