import type { Masker } from "../../checks/secrets/masker.ts";
import type { FileChange } from "../../core/change.ts";
import type { ReadUrl } from "../../core/ports.ts";
import type { Priority } from "../../core/priority.ts";
import type { Subject } from "../../core/snapshot.ts";
import type { Policy } from "../../policy/policy.ts";
import type { ReadReference } from "./references.ts";
import type { Shortfalls } from "./shortfalls.ts";

export interface RuleInput {
  readonly subject: Pick<Subject, "change" | "guarded">;
  readonly policy: Policy;
  readonly masker: Masker;
  /** The files that may reach a model, not masked. */
  readonly modelFiles: readonly FileChange[];
  /** Null when no model is named. */
  readonly contextTokens: number | null;
  readonly readUrl: ReadUrl;
  readonly language: string;
  /** A rule of this priority or higher is held to the same care as one that blocks. */
  readonly failOn?: Priority | null;
}

/** What the rules of one review share. */
export interface RuleRun extends RuleInput {
  /** Why no question can be asked about a file (or the whole change), as a clause. Null when one can. */
  readonly cannotAsk: (file: FileChange | null) => string | null;
  readonly readReference: ReadReference;
  readonly shortfalls: Shortfalls;
}
