import { PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import type { Endpoint } from "./transport.ts";

export type Variables = readonly [string, ...string[]];

export function keyIn(env: Environment, variables: Variables): Pick<Endpoint, "key" | "keyVariable"> {
  const keyVariable = variables.find((name) => env[name]?.trim()) ?? variables[0];
  const key = env[keyVariable]?.trim() ?? "";
  // Otherwise the HTTP client would refuse the header, quoting it.
  if (/[^ -~]/.test(key)) {
    throw new PlumblineError(`${keyVariable} holds a line break or a character outside ASCII`, "Copy the key again.");
  }
  return { key, keyVariable };
}

export function urlIn(env: Environment, variable: string): string {
  const value = env[variable]?.trim();
  return value ? checked(value, variable) : "";
}

export function checked(address: string, source: string): string {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new PlumblineError(`${source} is not an http or https URL`, "Write it as https://host/path.");
  }
  if (url.username || url.password) {
    throw new PlumblineError(`${source} holds a user name or password`, "Put the key in its own variable.");
  }
  return url.href.replace(/\/+$/, "");
}

export function awsRegion(env: Environment): string {
  return (env.AWS_REGION || env.AWS_DEFAULT_REGION || "").trim();
}
