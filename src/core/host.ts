export type Environment = Readonly<Record<string, string | undefined>>;

/** What a use case is given of the process that runs it, so that nothing below `cli/` touches `process`. */
export interface Host {
  readonly cwd: string;
  /** The operator's environment. A reviewed repository never adds to it. */
  readonly env: Environment;
  /** Aborted on Ctrl-C or cancellation: work stops, and the use case rejects with the signal's reason. */
  readonly signal: AbortSignal;
  readonly progress: (message: string) => void;
}
