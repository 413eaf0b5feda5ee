import type { FixerOptions } from "../app/fix-options.ts";
import type { ReviewOptions } from "../app/review-options.ts";
import type { StorePlace } from "./store/store.ts";

/** Lists of globs, in which `!` takes names out. An empty list lets everything through. */
export interface Filters {
  readonly drafts: boolean;
  readonly authors: readonly string[];
  /** Of the branch that is merged into. */
  readonly branches: readonly string[];
  readonly labels: readonly string[];
}

/** The operator's choices, as plain data that can be sent to a thread. Nothing that a forge sends changes them. */
export interface WorkSettings extends StorePlace {
  /** Globs. With none, every repository that the account is a member of is served. */
  readonly repos: readonly string[];
  /** Globs of the repositories whose pull requests are fixed. With none, no pull request is. */
  readonly fixRepos: readonly string[];
  readonly filters: Filters;
  readonly review: ReviewOptions;
  readonly fix: FixerOptions;
  readonly instance?: string;
  /** Runs at a time. */
  readonly jobs: number;
  /** For each repository. */
  readonly dailyTokens: number;
  readonly retryDelayMs: number;
  readonly keepDays: number;
  readonly mirrorMegabytes: number;
  readonly logLevel: (typeof LOG_LEVELS)[number];
}

export interface ServeSettings extends WorkSettings {
  readonly role: (typeof ROLES)[number];
  readonly host: string;
  /** Null for a worker that does not listen. */
  readonly port: number | null;
  readonly webhookSecret: string;
  readonly dashboardToken: string;
  readonly debounceMs: number;
  /** Null turns sweeps off. */
  readonly sweepMs: number | null;
  readonly drainMs: number;
}

export const ROLES = ["all", "intake", "worker"] as const;
export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export const DAY_MS = 86_400_000;

export const DEFAULTS = {
  host: "127.0.0.1",
  port: 8787,
  jobs: 4,
  dailyTokens: 5_000_000,
  debounceMs: 5000,
  retryDelayMs: 15_000,
  sweepMs: 5 * 60_000,
  drainMs: 30_000,
  keepDays: 180,
  mirrorMegabytes: 10_000,
} as const;
