import { readFile } from "node:fs/promises";
import * as z from "zod";
import { messageOf, PlumblineError } from "../../core/error.ts";
import type { Environment } from "../../core/host.ts";
import { type Job, setting } from "./server.ts";

/** Gitea and Forgejo set all of GitHub's variables too, with their own addresses and tokens. */
export function inGiteaActions(env: Environment): boolean {
  return env.GITEA_ACTIONS === "true" || env.FORGEJO_ACTIONS === "true";
}

const side = z.object({ repo: z.object({ full_name: z.string() }).nullish() }).nullish();
const eventSchema = z.object({
  pull_request: z.object({ number: z.int(), head: side, base: side }).nullish(),
  issue: z.object({ number: z.int(), pull_request: z.unknown().optional() }).nullish(),
});

async function readEvent(path: string | null): Promise<z.infer<typeof eventSchema>> {
  try {
    return path ? eventSchema.parse(JSON.parse(await readFile(path, "utf8"))) : {};
  } catch (cause) {
    const advice = "Unset GITHUB_EVENT_PATH, or give the pull request's URL.";
    throw new PlumblineError(`Could not read the CI event in ${path}: ${messageOf(cause)}`, advice, { cause });
  }
}

/** The job, as GitHub's and Gitea's runners both describe it. */
export async function actionsJob(env: Environment): Promise<Job | null> {
  const repository = setting(env, "GITHUB_REPOSITORY");
  if (!repository || env.GITHUB_ACTIONS !== "true") return null;
  const { pull_request: pull, issue } = await readEvent(setting(env, "GITHUB_EVENT_PATH"));
  const inRef = Number(/^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1]) || null;
  return { repository, number: pull?.number ?? (issue?.pull_request ? issue.number : inRef) };
}

/** Whether the job runs a fork's own workflow, and so gets no secrets. */
export async function isForkJob(env: Environment): Promise<boolean> {
  if (env.GITHUB_EVENT_NAME !== "pull_request") return false;
  const { pull_request: pull } = await readEvent(setting(env, "GITHUB_EVENT_PATH"));
  return pull?.head?.repo?.full_name !== pull?.base?.repo?.full_name;
}
