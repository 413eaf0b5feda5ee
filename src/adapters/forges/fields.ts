import * as z from "zod";
import { PlumblineError } from "../../core/error.ts";
import type { Account, CommitStatus, GitAccess, Reaction } from "../../core/forge.ts";

/** Stands for an account that was deleted. No real login holds a bracket there. */
export const GHOST: Account = { login: "[deleted]", bot: false };

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

export const time = z.iso.datetime({ offset: true }).transform((value) => new Date(value).toISOString());

export const sha = z.string().regex(/^[0-9a-f]{40,64}$/);

export function isRepositoryName(name: string): boolean {
  return /^[\w.+-]+(\/[\w.+-]+)+$/.test(name) && !/(^|\/)\.\.?(\/|$)/.test(name);
}

/** A name can come from a report or a webhook, and must not steer a request to another route. */
export function checkedName(repository: string): string {
  if (isRepositoryName(repository)) return repository;
  throw new PlumblineError(`${JSON.stringify(repository)} is not a repository's name`, "Write it as owner/name.");
}

export function gitAccessOf(serverUrl: string, repository: string, user: string, token: string | null): GitAccess {
  return {
    url: `${serverUrl}/${checkedName(repository)}.git`,
    authorization: token && `Basic ${Buffer.from(`${user}:${token}`).toString("base64")}`,
  };
}

/** `up` and `down` are the forge's names for the two thumbs. Other reactions say nothing of a finding. */
export function votes(
  reactions: readonly (readonly [login: string, name: string])[],
  up: string,
  down: string,
): Reaction[] {
  return reactions.flatMap(([login, name]) =>
    name === up || name === down ? [{ login, vote: name === up ? "up" : "down" }] : [],
  );
}

export function cut(description: string, limit: number): string {
  const characters = [...description];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : description;
}

export function latestStatuses(statuses: readonly (CommitStatus & { readonly id: number })[]): CommitStatus[] {
  const byName = new Map(statuses.toSorted((a, b) => a.id - b.id).map(({ id: _, ...status }) => [status.name, status]));
  return [...byName.values()];
}
