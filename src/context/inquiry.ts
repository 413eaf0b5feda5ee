import type { SearchHit } from "../core/snapshot.ts";
import type { CodeFile } from "./code-files.ts";
import type { Snippet } from "./snippet.ts";

/** What the one search found for a word, in the languages that the asker can call. */
export interface Hits {
  /** Lines that look as if they define it. */
  readonly definitions: readonly SearchHit[];
  readonly others: readonly SearchHit[];
}

/** One thing worth knowing about a change. All are answered by one search and one read. */
export interface Inquiry {
  /** The changed file that asks. */
  readonly path: string;
  /** Where it stands in that file's list. */
  readonly line: number;
  readonly score: number;
  readonly words: readonly string[];
  /** Chooses the files to read, then what to show of them. */
  follow(hitsOf: (word: string) => Hits): {
    readonly paths: readonly string[];
    snippets(files: ReadonlyMap<string, CodeFile>): Promise<Snippet[]>;
  };
}
