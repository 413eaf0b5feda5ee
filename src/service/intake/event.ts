import * as z from "zod";
import { isRepositoryName } from "../../app/service-forges.ts";
import { markerIn } from "../../report/marker.ts";
import { VERBS } from "../verbs.ts";

/** All that is taken from a payload: which pull request to look at, and how soon. */
export interface PullEvent {
  readonly repository: string;
  readonly number: number;
  /** A `push` is debounced. `labels` matters only where labels are filtered. */
  readonly cause: "push" | "labels" | "other";
  readonly head: string | null;
}

/** Reads one forge's payloads. Null for an event that starts nothing; throws a `ZodError` for a malformed one. */
export type EventReader = (event: string, payload: unknown) => PullEvent | null;

export const repositoryName = z.string().max(500).refine(isRepositoryName);
export const pullNumber = z.int32().min(1);
export const commitId = z
  .string()
  .regex(/^[0-9a-f]{40,64}$/)
  .nullable()
  .catch(null);

const ADDRESSED = new RegExp(`^ {0,3}@\\S{1,100}\\s{1,20}(?:${VERBS.join("|")})\\b`, "im");

/** All of our own comments start with a marker. */
export function isOurs(body: string): boolean {
  return markerIn(body) !== null;
}

/** The run reads the comment from the forge, and decides who is addressed and whether its author may command. */
export function mayCommand(body: string): boolean {
  return !isOurs(body) && ADDRESSED.test(body);
}
