import type * as z from "zod";
import type { FileChange } from "../core/change.ts";
import type { Draft } from "../core/outcome.ts";
import type { Question } from "../core/question.ts";
import type { Passage } from "../policy/guidelines.ts";
import { type Piece, printPath } from "./listing.ts";
import type { Statement } from "./replies.ts";

/** One request of the first round, with what is needed to ground its answer. */
export interface Reading {
  readonly question: Question;
  readonly statement: z.ZodType<Statement>;
  readonly files: readonly FileChange[];
  /** The guidelines that it may cite. */
  readonly passages: readonly Passage[];
}

const MOST_KNOWN_FINDINGS = 40;

export function section(title: string, lines: readonly string[]): string {
  return lines.length > 0 ? `## ${title}\n${lines.join("\n")}` : "";
}

export function filesOf(batch: readonly Piece[]): FileChange[] {
  return [...new Set(batch.map((piece) => piece.file))];
}

/** Tells the model what rules and linters found in the files. `key` is the same without line numbers. */
export function alreadyReported(
  known: readonly Draft[],
  files: readonly FileChange[],
): { text: string; key: string[] } {
  const reported = known.filter((draft) => files.some(({ path }) => path === draft.path)).slice(0, MOST_KNOWN_FINDINGS);
  const lines = reported.map(
    ({ path, line, title }) => `${printPath(path ?? "")}:${line ?? ""} ${JSON.stringify(title)}`,
  );
  return { text: section("Already reported; do not repeat", lines), key: reported.map(({ title }) => title) };
}
