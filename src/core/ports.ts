export interface CommandResult {
  /** Null when a signal ended it. */
  readonly code: number | null;
  readonly timedOut: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a shell command line in a checkout that holds the change. `args` follow it as separate, uninterpreted words. */
export type RunCommand = (command: string, args: readonly string[], timeoutMs: number) => Promise<CommandResult>;

/** Reads a text from a host that the operator lists. Rejects with the reason for any other host, and on any failure. */
export type ReadUrl = (url: string) => Promise<string>;
