import { configuredForges } from "../../app/forge.ts";
import type { Forge } from "../../core/forge.ts";
import type { Host } from "../../core/host.ts";
import { nameFilter } from "../filters.ts";
import type { Pull } from "../store/schema.ts";

/** The forges that the operator configured, and the repositories on them that are served. */
export interface Forges {
  all(): Promise<readonly Forge[]>;
  /** Asks the forge afresh. In lower case. */
  served(forge: Forge): Promise<readonly string[]>;
  /** Null if the pull request's repository is not served. */
  serving(pull: Pull): Promise<Forge | null>;
}

/** Clients remember accounts and permissions, which change. */
const RENEW_MS = 10 * 60_000;

export function openForges(repos: readonly string[], host: Host): Forges {
  const allowed = nameFilter(repos);
  const wanted = repos.filter((glob) => !glob.startsWith("!"));
  const spelledOut = wanted.filter((glob) => !/[*?{]/.test(glob));
  const members = new WeakMap<Forge, readonly string[]>();
  let current: { forges: Promise<Forge[]>; until: number } | undefined;

  const all = (): Promise<Forge[]> => {
    if (!current || current.until < Date.now())
      current = { forges: configuredForges(host), until: Date.now() + RENEW_MS };
    return current.forges;
  };
  const served = async (forge: Forge): Promise<readonly string[]> => {
    // A name that is spelled out needs no listing, but may be on another of several forges.
    const sole = (await all()).length === 1;
    const listed = sole && wanted.length > 0 && wanted.length === spelledOut.length ? [] : await forge.repositories();
    const names = [...listed, ...(sole ? spelledOut : [])].filter((name) => allowed(name));
    const repositories = [...new Set(names.map((name) => name.toLowerCase()))];
    members.set(forge, repositories);
    return repositories;
  };
  return {
    all,
    served,
    async serving({ forge: kind, repository }) {
      const forge = (await all()).find((each) => each.kind === kind);
      if (!forge || !allowed(repository)) return null;
      const known = wanted.length > 0 || members.get(forge)?.includes(repository);
      return known || (await served(forge)).includes(repository) ? forge : null;
    },
  };
}
