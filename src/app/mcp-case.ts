import { realpath } from "node:fs/promises";
import { findRepository } from "../adapters/git/repository.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { type Case, openCase } from "./review.ts";
import type { ReviewOptions, Target } from "./review-options.ts";

/** The repository that the server runs in or, outside any, its folder. */
export async function homeOf(host: Host): Promise<string> {
  return (await findRepository(host.cwd, host))?.root ?? realpath(host.cwd);
}

export async function requireRepository(host: Host): Promise<void> {
  if (await findRepository(host.cwd, host)) return;
  throw new PlumblineError(
    `The server runs in ${host.cwd}, which is not in a git repository.`,
    'Give a diff or a pull request\'s URL, or have the user add "--repo", "FOLDER" to the server\'s arguments.',
  );
}

/** As `openCase`, but an agent cannot have files read outside the server's repository, as a user may by naming them. */
export async function openConfined(target: Target, options: ReviewOptions, host: Host): Promise<Case> {
  if (target.kind !== "diff" && target.kind !== "pull-request") await requireRepository(host);
  return openCase(target, options, host);
}
