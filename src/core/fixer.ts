/** One piece of work for a fixer. Nothing in it holds a secret. */
export interface FixerJob {
  /** A throw-away copy of the files, with no history. */
  readonly dir: string;
  readonly prompt: string;
}

export interface FixerReply {
  /** False after an error or at the time limit. Its edits are then thrown away. */
  readonly ok: boolean;
  /** Its last message, or what went wrong. */
  readonly message: string;
}

/** Edits files, and nothing else: it has no forge token, and neither commits nor pushes. */
export interface Fixer {
  readonly name: string;
  /** False if it cannot open files itself, so that the prompt must show them. */
  readonly browses: boolean;
  /** Rejects only when no later job could succeed either: it is not installed, has no login, or was cancelled. */
  run(job: FixerJob): Promise<FixerReply>;
}

/** One file of a patch, as a fixer sees text: masked, with no BOM and no CR before LF. Null where there is no file. */
export interface FileEdit {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** Why a patch does not go on a file: its lines have changed since, or it writes text that the encoding may lack. */
export interface Misfit {
  readonly path: string;
  readonly misfit: "conflict" | "encoding";
}
