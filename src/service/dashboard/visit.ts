/** What every page knows of its request. */
export interface Visit {
  readonly formKey: string;
  /** The page itself, to come back to after an action. */
  readonly here: string;
  /** Empty for all of them. */
  readonly repository: string;
}

/** Every page is in one folder and every link is relative, so a proxy may serve them under any path. */
export function link(page: string, query: Readonly<Record<string, string | number | null | undefined>> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => ((value ?? "") === "" ? [] : [[name, `${value}`]]));
  return given.length > 0 ? `${page}?${new URLSearchParams(given as [string, string][])}` : page;
}
