import * as z from "zod";
import { failedAs, sameAccount } from "../../../core/forge.ts";
import type { Host } from "../../../core/host.ts";
import type { Api } from "../api.ts";
import { repositoryPath } from "../repos-routes.ts";
import { account } from "./records.ts";

const WRITES = new Set(["write", "admin", "owner"]);
const teams = z.array(z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() }));

export async function canWrite(api: Api, repository: string, login: string, host: Host): Promise<boolean> {
  const path = repositoryPath(repository);
  try {
    const role = `${path}/collaborators/${encodeURIComponent(login)}/permission`;
    return WRITES.has((await api.get(role, z.object({ permission: z.string() }))).permission);
  } catch (error) {
    if (failedAs(error, "not-found")) return false;
    // Only a repository's admin may ask that about others.
    if (!failedAs(error, "refused")) throw error;
  }
  if (!(await api.get(`${path}/assignees`, z.array(account))).some((each) => sameAccount(each, { login })))
    return false;
  // Assignees are the writers, and the members of teams that merely read. A person's repository has no teams: 405.
  const found = await api.get(`${path}/teams`, teams).catch((error: unknown) => {
    if (failedAs(error, "rejected") && error.status === 405) return [];
    throw error;
  });
  const onlyReads = (team: (typeof found)[number]): boolean =>
    !/^(admin|owner)$/.test(team.permission) && !WRITES.has(team.units_map?.["repo.code"] ?? "");
  if (!found.some(onlyReads)) return true;
  host.progress(`Cannot tell whether ${login} may write to ${repository}: make Plumbline's account an admin of it`);
  return false;
}
