import type { FileCoverage, Review } from "../core/review.ts";

export interface Omission {
  readonly status: Exclude<FileCoverage["status"], "reviewed">;
  readonly reason: string | null;
  readonly paths: readonly string[];
}

export function countFiles(review: Review, status: FileCoverage["status"]): number {
  return review.files.filter((file) => file.status === status).length;
}

/**
 * The files that got less than the whole review, grouped by why. Without a model that is true of every file and is
 * said once, beside the verdict, so only skipped files are listed.
 */
export function omissionsOf(review: Review): Omission[] {
  const groups = new Map<string, Omission & { paths: string[] }>();
  for (const { path, status, reason } of review.files) {
    if (status === "reviewed" || (status === "rules-only" && review.model === null)) continue;
    groups.getOrInsert(`${status} ${reason}`, { status, reason, paths: [] }).paths.push(path);
  }
  return [...groups.values()].sort((a, b) => b.paths.length - a.paths.length);
}

/** 12,345. `toLocaleString` would load locale data on the start-up path. */
export function grouped(number: number): string {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}
