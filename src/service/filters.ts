import picomatch from "picomatch";
import type { PullRequest } from "../core/forge.ts";
import type { Filters } from "./settings.ts";

/** Brackets are literal, for logins such as `renovate[bot]`. */
function matchers(globs: readonly string[]): (name: string) => boolean {
  const literal = globs.map((glob) => glob.replace(/[[\]()]/g, "\\$&"));
  return picomatch(literal, { nocase: true, dot: true, nonegate: true, windows: false });
}

/** Whether one of the names is wanted by the globs, and none is taken out by a `!` glob. Letter case is ignored. */
export function nameFilter(globs: readonly string[]): (...names: readonly string[]) => boolean {
  const plain = globs.filter((glob) => !glob.startsWith("!"));
  const wanted = matchers(plain);
  const unwanted = matchers(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (...names) =>
    (plain.length === 0 || names.some((name) => wanted(name))) && !names.some((name) => unwanted(name));
}

/** Unlike a filter, this lets nothing through that a plain glob does not name. */
export function isNamed(globs: readonly string[], repository: string): boolean {
  return globs.some((glob) => !glob.startsWith("!")) && nameFilter(globs)(repository);
}

/** Why the pull request is not reviewed unless someone asks, or null. */
export function filteredOut({ draft, author, base, labels }: PullRequest, filters: Filters): string | null {
  if (draft && !filters.drafts) return "draft";
  if (!nameFilter(filters.authors)(author.login)) return "author";
  if (!nameFilter(filters.branches)(base.name)) return "branch";
  return nameFilter(filters.labels)(...labels) ? null : "labels";
}
