import { Octokit } from "@octokit/core";
import * as z from "zod";
import type { Host } from "../../../core/host.ts";
import { createFetch } from "../../http.ts";
import { type Api, type ApiOptions, createApi } from "../api.ts";
import type { Exchange, Reply } from "../exchange.ts";

const TOKEN_ADVICE =
  "Set GITHUB_TOKEN to a token that may read contents, and write pull requests and commit statuses. " +
  "Resolving threads and pushing also need write access to contents.";

const graphqlErrors = z.object({ errors: z.array(z.object({ type: z.string().optional() })).min(1) });
const GRAPHQL_STATUS: Readonly<Record<string, number>> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
  INTERNAL: 502,
  SERVICE_UNAVAILABLE: 503,
};

type Answer = { readonly status: number; readonly headers: object; readonly data: unknown };

/** GraphQL reports failure inside a 200. Given the status that REST would use, it is retried and typed alike. */
function replyOf({ status, headers, data }: Answer): Reply {
  const error = status === 200 ? graphqlErrors.safeParse(data).data?.errors[0] : undefined;
  return {
    status: error ? (GRAPHQL_STATUS[error.type ?? "INTERNAL"] ?? 422) : status,
    headers: new Headers(headers as Record<string, string>),
    data,
  };
}

/** Octokit's retry plugin is left out, because it sends a POST again after a 502. */
function octokitExchange(apiUrl: string, host: Host): Exchange {
  const octokit = new Octokit({
    baseUrl: apiUrl,
    userAgent: "plumbline",
    request: { fetch: createFetch(host.env), log: { warn: host.progress } },
  });
  return async ({ method, url, body, authorization }, signal) => {
    const headers = { "x-github-api-version": "2022-11-28", ...(authorization && { authorization }) };
    try {
      return replyOf(
        await octokit.request({ method, url, headers, request: { signal }, ...(body !== undefined && { data: body }) }),
      );
    } catch (error) {
      const { response, cause } = error as { response?: Answer; cause?: unknown };
      if (response) return replyOf(response);
      throw cause ?? error;
    }
  };
}

/** Makes clients that share their connections, one for each credential. */
export function clients(
  apiUrl: string,
  host: Host,
): (authorization: ApiOptions["authorization"], advice?: string) => Api {
  const exchange = octokitExchange(apiUrl, host);
  const isLastPage = (headers: Headers): boolean => !headers.get("link")?.includes('rel="next"');
  return (authorization, tokenAdvice = TOKEN_ADVICE) =>
    createApi(
      { name: "GitHub", tokenAdvice, url: apiUrl, exchange, authorization, pageSize: "per_page=100", isLastPage },
      host,
    );
}

export type Graphql = <T>(api: Api, query: string, variables: object, schema: z.ZodType<T>) => Promise<T>;

export function graphqlAt(apiUrl: string): Graphql {
  const url = `${apiUrl.replace(/\/v3$/, "")}/graphql`;
  return async (api, query, variables, schema) => {
    const safe = !query.startsWith("mutation");
    const { data } = await api.send("POST", url, { query, variables }, safe);
    return api.parse(z.object({ data: schema }), data, safe).data as z.infer<typeof schema>;
  };
}
