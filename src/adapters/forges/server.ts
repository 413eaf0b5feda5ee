import { PlumblineError } from "../../core/error.ts";
import type { Forge, ForgeKind } from "../../core/forge.ts";
import type { Environment, Host } from "../../core/host.ts";

/** A server that the operator's environment names, or a public one. Finding one loads no client and sends nothing. */
export interface Server {
  readonly kind: ForgeKind;
  /** Where its pages are, with any subpath and no final slash. */
  readonly url: string;
  readonly hasCredentials: boolean;
  connect(host: Host): Promise<Forge>;
}

/** The CI job that is running. */
export interface Job {
  /** Null when the job is not a pull request's. */
  readonly number: number | null;
  readonly repository: string;
}

/** All that the rest of the program knows of one kind of forge. */
export interface ForgeDriver {
  readonly kind: ForgeKind;
  /** Matches the path of a pull request's page below the server's URL, capturing the repository and the number. */
  readonly page: RegExp;
  /** How to name a server of this kind and its token. */
  readonly setUp: string;
  /** The operator's own server first. */
  servers(env: Environment): readonly Server[];
  job(env: Environment): Promise<Job | null>;
}

/** The first of the variables that is set, as pasted from a file or a secret store. */
export function setting(env: Environment, ...names: readonly string[]): string | null {
  return names.map((name) => env[name]?.trim()).find(Boolean) ?? null;
}

export function tokenSetting(env: Environment, ...names: readonly string[]): string | null {
  const token = setting(env, ...names);
  // fetch would refuse such a header with a message that quotes it.
  if (token && /[^!-~]/.test(token)) {
    const name = names.find((each) => setting(env, each));
    throw new PlumblineError(`${name} holds a space or a character that no token has`, "Set it to the token alone.");
  }
  return token;
}

export function urlSetting(env: Environment, ...names: readonly string[]): string | null {
  const text = setting(env, ...names);
  if (!text) return null;
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new PlumblineError(
      `${names.find((each) => setting(env, each))} is not a server's address`,
      "Give an http or https URL with no user name or password, such as https://git.example.com.",
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}
