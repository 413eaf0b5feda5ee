import type { FileChange, LineRange, Side } from "../core/change.ts";
import type { Fault } from "../policy/fault.ts";
import type { PatternSpec } from "../syntax/literals.ts";

export interface Match {
  /** Null for a match on the whole change. */
  readonly file: FileChange | null;
  readonly side: Side;
  /** Null for a match on a whole file. */
  readonly range: LineRange | null;
  /** The matched code, not masked. Empty where a trigger matches no code in particular. */
  readonly text: string;
  /** Where `text` starts in its first line. */
  readonly column: number;
  /** Taken from the code, and so not masked. */
  readonly captures: Readonly<Record<string, string>>;
  /** What the trigger itself says of the match. */
  readonly facts: Readonly<Record<string, string>>;
  /** A sentence for a rule that has no comment. */
  readonly remark: string;
  readonly secret: boolean;
}

export function match(fields: Pick<Match, "file" | "range"> & Partial<Match>): Match {
  return { side: "new", text: "", column: 0, captures: {}, facts: {}, remark: "", secret: false, ...fields };
}

/** A trigger, ready to run. */
export interface Detector {
  /** What is wrong with its patterns, for the files that its rule covers. Null files asks for every language in scope. */
  fault?(files: readonly FileChange[] | null): Promise<Fault | null>;
  /** The side of a file whose syntax tree it reads, if any. */
  readonly parses?: Side;
  /** A cheap test that spares most files from `find`. */
  mayMatch(file: FileChange): boolean;
  /** The syntax patterns that `find` will need in the new file, so that all rules can share one search. */
  patternsFor?(file: FileChange): readonly PatternSpec[];
  /** The matches that the change touches. `change` is every changed file, in scope or not. */
  find(file: FileChange, change: readonly FileChange[]): Promise<readonly Match[]> | readonly Match[];
  /** For a trigger that measures all the files in scope together. */
  findInAll?(files: readonly FileChange[]): readonly Match[];
  /** Why it cannot read a file that `mayMatch` let through, as a clause. */
  blindSpot?(file: FileChange): string | null;
  /** Why it found nothing in a file, as a clause. */
  miss(file: FileChange, change: readonly FileChange[]): string;
}
