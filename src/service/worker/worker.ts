import { setTimeout as sleep } from "node:timers/promises";
import { openModel } from "../../app/model.ts";
import { createMasker } from "../../checks/secrets/masker.ts";
import { messageOf, PlumblineError } from "../../core/error.ts";
import type { Host } from "../../core/host.ts";
import type { Review } from "../../core/review.ts";
import type { Log } from "../log.ts";
import type { WorkSettings } from "../settings.ts";
import type { Store } from "../store/store.ts";
import { type Forges, openForges } from "./forges.ts";

export type JobResult = "done" | "postponed" | "superseded" | "interrupted" | "retried" | "gave-up";

export type Measure =
  | { readonly of: "job"; readonly result: JobResult; readonly seconds: number }
  | { readonly of: "sweep"; readonly result: "complete" | "incomplete" }
  | ({ readonly of: "review" } & Pick<Review, "status" | "usage">);

/** What runs, sweeps and housekeeping share. */
export interface Worker {
  readonly settings: WorkSettings;
  readonly store: Store;
  /** Its signal interrupts the runs under way. */
  readonly host: Host;
  readonly log: Log;
  readonly forges: Forges;
  measure(measure: Measure): void;
  /** An error as masked text. */
  describe(error: unknown): Promise<string>;
}

/** Fails at once for a model or a forge that is wrongly named, rather than at the first pull request. */
export async function createWorker(parts: Omit<Worker, "forges" | "describe">): Promise<Worker> {
  const { settings, host, log } = parts;
  const forges = openForges(settings.repos, host);
  const [model] = await Promise.all([openModel(settings.review, host), forges.all()]);
  if (!model) log.info("No model is named, so reviews are by rules alone");
  const masker = createMasker(null, host.env);
  const describe = (error: unknown): Promise<string> => {
    if (error instanceof PlumblineError) return masker.text(`${error.message.replace(/\.?$/, ".")} ${error.advice}`);
    return masker.text((error instanceof Error && error.stack) || messageOf(error));
  };
  return { ...parts, forges, describe };
}

/** Ends early, and quietly, when the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}
