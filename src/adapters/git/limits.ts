import { PlumblineError } from "../../core/error.ts";

const MB = 1024 * 1024;

/** A larger file is listed, and never loaded. */
export const MAX_FILE_BYTES = 10 * MB;
/** The most text in one change's files, and the longest diff. */
export const MAX_CHANGE_BYTES = 200 * MB;
const MAX_FILES = 25_000;

export function megabytes(bytes: number): string {
  return `${Number((bytes / MB).toFixed(1))} MB`;
}

export class ChangeTooLarge extends PlumblineError {
  constructor(excess = `more than ${megabytes(MAX_CHANGE_BYTES)} of text`) {
    super(
      `The change is too large to review: it has ${excess}.`,
      "Review it in parts, with --commit, a nearer --base or paths, and add build output to .gitignore.",
    );
  }
}

export function checkFileCount(count: number): void {
  if (count > MAX_FILES) throw new ChangeTooLarge(`more than ${MAX_FILES.toLocaleString("en")} files`);
}
