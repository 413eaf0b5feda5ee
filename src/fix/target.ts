import { atLeast, type Priority } from "../core/priority.ts";
import type { Reported } from "../report/findings.ts";

/** A finding, or a request from a thread. Its place is in the commit that the run starts from. */
export interface Target {
  readonly id: string;
  readonly priority: Priority;
  readonly path: string | null;
  readonly line: number | null;
  readonly title: string;
  /** Null for a request. */
  readonly finding: Reported | null;
  /** What trusted people and bots have said of it, masked. */
  readonly conversation: string;
}

/** Why a target was not fixed. */
export type Cause =
  | "secret"
  | "private-file"
  | "optional"
  | "no-request"
  | "unverifiable"
  | "no-fixer"
  | "limit"
  | "fixer-failed"
  | "no-change"
  | "refused"
  | "conflict"
  | "checks"
  | "still-reported"
  | "regression"
  | "unreviewed"
  | "undelivered"
  | "unchecked";

export interface Verdict {
  readonly state: "fixed" | "disputed" | "failed" | "left" | "answered";
  /** Set when it has failed or is left for a person. */
  readonly cause: Cause | null;
  /** The fixer's own words, or the particulars of the cause. Masked. */
  readonly note: string;
}

export const failed = (cause: Cause, note = ""): Verdict => ({ state: "failed", cause, note });
export const left = (cause: Cause, note = ""): Verdict => ({ state: "left", cause, note });

export function isSerious({ priority, blocks }: Pick<Reported, "priority" | "blocks">): boolean {
  return blocks || atLeast(priority, "P1");
}

export function targetOf(finding: Reported, conversation = ""): Target {
  const { id, priority, path, line, title } = finding;
  return { id, priority, path, line, title, finding, conversation };
}

/** The files that a target is about. */
export function pathsOf({ path, finding }: Target): string[] {
  return [...(path === null ? [] : [path]), ...(finding?.otherPlaces ?? []).map((place) => place.path)];
}
