/** Something that the user can put right. The command prints it without a stack and exits 2. */
export class PlumblineError extends Error {
  override readonly name = "PlumblineError";
  /** The next step, as a sentence. */
  readonly advice: string;

  constructor(message: string, advice: string, options?: ErrorOptions) {
    super(message, options);
    this.advice = advice;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
