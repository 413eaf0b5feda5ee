import type { FileChange } from "../core/change.ts";
import type { Place } from "../core/review.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { estimateTokens } from "../core/tokens.ts";
import { findDocuments, type GuidelineDocument } from "./guidelines-files.ts";
import type { Block } from "./guidelines-passages.ts";
import { findQuote } from "./guidelines-quote.ts";
import { isCheckable, isForOtherLanguage, scorer } from "./guidelines-relevance.ts";
import { scopeOf } from "./scope.ts";

export interface Passage extends Place {
  /** The headings and any lead-in above it, joined with ` > `. A bullet under `Never:` needs them. */
  readonly heading: string;
  readonly text: string;
  /** The folder or globs that it is limited to. Null when it covers the whole repository. */
  readonly scope: string | null;
}

export type Citation = Place & { readonly sentence: string };

export interface Guidelines {
  /** The files that were read. */
  readonly paths: readonly string[];
  readonly notices: readonly string[];
  /** What bears on the files, in document order. `omitted` counts the passages that the budget cut. */
  passagesFor(files: readonly FileChange[], maxTokens: number): { passages: Passage[]; omitted: number };
  /** Whether the passage, or a copy of it, governs the path. */
  appliesTo(passage: Passage, path: string): boolean;
  /** The real sentence that holds the quoted words, or null if the passage and its headings do not say them. */
  cite(passage: Passage, quotedText: string): Citation | null;
}

interface GuidelineSettings {
  readonly guidelines: readonly string[] | false;
  readonly instructions: readonly { readonly text: string; readonly scope: readonly string[] }[];
}

interface Entry {
  readonly document: GuidelineDocument;
  readonly block: Block;
  readonly passage: Passage;
  readonly tokens: number;
  /** Written in the settings, and so always meant for the reviewer. */
  readonly instruction: boolean;
}

/** A heading of a word or two is a topic, and no rule to cite. */
const STATEMENT = /\S+ \S+ \S|[^ -~]{6}/;
const INSTRUCTION_WEIGHT = 100;
/** A passage's number, place and line breaks in a prompt. */
const FRAME_TOKENS = 8;

function entryOf(document: GuidelineDocument, block: Block, instruction: boolean): Entry {
  const { path, scope } = document;
  const heading = block.trail.slice(-3).join(" > ");
  const passage = { path, line: block.line, heading, text: block.text, scope };
  return { document, block, passage, instruction, tokens: estimateTokens(`${heading}\n${block.text}`) + FRAME_TOKENS };
}

function keyOf({ heading, text }: Passage): string {
  return `${heading.split(" > ").slice(1).at(-1) ?? ""}\n${text}`.replace(/\s+/g, " ");
}

function instructionEntries(
  settings: GuidelineSettings,
  rulesFiles: readonly string[],
  texts: ReadonlyMap<string, string>,
): Entry[] {
  return settings.instructions.map(({ text, scope }) => {
    const places = [...texts].map(([path, written]) => ({ path, written, found: findQuote(written, text) }));
    const { path = rulesFiles[0] ?? "settings", written = "" } = places.find(({ found }) => found) ?? {};
    const opening = text.trim().slice(0, 24).split("\n")[0] ?? "";
    const line = Math.max(1, written.split("\n").findIndex((each) => each.includes(opening)) + 1);
    const document = {
      path,
      text: "",
      covers: scopeOf(scope),
      scope: scope.join(", ") || null,
      weight: INSTRUCTION_WEIGHT,
    };
    return entryOf(document, { line, trail: [], text: text.trim() }, true);
  });
}

function withinBudget(entries: readonly Entry[], files: readonly FileChange[], maxTokens: number): readonly Entry[] {
  if (entries.reduce((sum, entry) => sum + entry.tokens, 0) <= maxTokens) return entries;
  const score = scorer(files);
  const ranked = entries
    .map((entry) => ({ entry, rank: score(entry.block) + entry.document.weight }))
    .sort((a, b) => b.rank - a.rank);
  const kept = new Set<Entry>();
  let room = maxTokens;
  for (const { entry } of ranked) {
    if (entry.tokens > room) continue;
    kept.add(entry);
    room -= entry.tokens;
  }
  return entries.filter((entry) => kept.has(entry));
}

function cite({ passage, document, block }: Entry, quote: string): Citation | null {
  const { path } = passage;
  const inside = findQuote(passage.text, quote);
  if (inside) return { path, line: passage.line + inside.line - 1, sentence: inside.sentence };
  // A rule may be stated by a heading, or by a lead-in together with its bullet.
  const lead = block.trail.findLast((heading) => STATEMENT.test(heading) && findQuote(heading, quote));
  if (lead === undefined) {
    if (block.trail.some((heading) => findQuote(heading, quote))) return null;
    const joined = findQuote(
      `${block.trail.at(-1) ?? ""} ${passage.text.replace(/^\s*(?:[-*+]|\d+[.)]) /, "")}`,
      quote,
    );
    return joined && { path, line: passage.line, sentence: joined.sentence };
  }
  const above = findQuote(document.text.split("\n").slice(0, passage.line).join("\n"), lead);
  return above && { path, ...above };
}

/** The team's written guidelines that govern `files`. `rulesFiles` (`Policy.files`) say where instructions were written. */
export async function loadGuidelines(
  source: Snapshot | null,
  settings: GuidelineSettings,
  files: readonly FileChange[],
  rulesFiles: readonly string[] = [".review-rules.yaml"],
): Promise<Guidelines> {
  const changed = files.map((file) => file.path);
  const { documents, notices } =
    source && settings.guidelines !== false
      ? await findDocuments(source, settings.guidelines, changed)
      : { documents: [], notices: [] };
  const rulesTexts =
    source && settings.instructions.length > 0 ? await source.read(rulesFiles) : new Map<string, string>();
  const entries = instructionEntries(settings, rulesFiles, rulesTexts);
  for (const document of documents) {
    const { blocksOf } = await import("./guidelines-passages.ts");
    for (const block of blocksOf(document.text).filter(isCheckable)) entries.push(entryOf(document, block, false));
  }
  const copiesOf = (passage: Passage): Entry[] => entries.filter((entry) => entry.passage.text === passage.text);
  return {
    paths: [...new Set(documents.map((document) => document.path))],
    notices,
    passagesFor(shown: readonly FileChange[], maxTokens: number): ReturnType<Guidelines["passagesFor"]> {
      const distinct = new Map<string, Entry>();
      for (const entry of entries) {
        const paths = shown.map((file) => file.path).filter(entry.document.covers);
        if (paths.length === 0 || (!entry.instruction && isForOtherLanguage(entry.block, paths))) continue;
        const key = keyOf(entry.passage);
        const first = distinct.get(key);
        if (!first) distinct.set(key, entry);
        else if (first.passage.scope !== null && first.passage.scope !== entry.passage.scope) {
          const scope = entry.passage.scope && `${first.passage.scope}; ${entry.passage.scope}`;
          distinct.set(key, { ...first, passage: { ...first.passage, scope } });
        }
      }
      const kept = withinBudget([...distinct.values()], shown, maxTokens);
      return { passages: kept.map((entry) => entry.passage), omitted: distinct.size - kept.length };
    },
    appliesTo: (passage, path) => copiesOf(passage).some((entry) => entry.document.covers(path)),
    cite(passage: Passage, quotedText: string): Citation | null {
      const entry = entries.find(
        (each) =>
          each.passage.path === passage.path &&
          each.passage.line === passage.line &&
          findQuote(`${each.block.trail.join(" ")} ${each.passage.text}`, quotedText),
      );
      return entry ? cite(entry, quotedText) : null;
    },
  };
}
