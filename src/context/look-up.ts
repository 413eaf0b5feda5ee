import type { SearchHit, Subject } from "../core/snapshot.ts";
import { type CodeFile, fileOpener, hitsByWord, isReadable, textBetween } from "./code-files.ts";
import { definitionExcerpt, type Excerpt, symbolsNamed, useExcerpt } from "./excerpts.ts";
import { isComment, looksLikeDefinition, looksLikeImport } from "./line-shapes.ts";
import { ownerOf } from "./links.ts";
import { mentions, wordOf } from "./names.ts";
import { isTestPath, nearness, platformOf, stemOf } from "./paths.ts";
import { best, type ContextOptions, type Snippet } from "./snippet.ts";

export interface LookUp {
  /** As it was asked. */
  readonly name: string;
  /** The lines, in files of any kind, that have the name (of `Class.method`, its last part); or the files with the path. */
  readonly count: number;
  /** Definitions, then a few uses. */
  readonly snippets: readonly Snippet[];
}

interface Query {
  readonly name: string;
  readonly word: string;
  readonly owner: string;
  /** Set if it is a path. */
  readonly files: readonly string[] | null;
  readonly line: number | null;
}

const MOST_FILES = 8;
const MOST_DEFINITIONS = 3;
const MOST_USES = 4;
const LONGEST = 80;

function queryOf(name: string, paths: readonly string[]): Query {
  const [, path = "", line] = /^(?:\.\/)?(.*?)(?::(\d+)(?:-\d+)?)?$/s.exec(name.replaceAll("`", "").trim()) ?? [];
  const files = /[./]/.test(path)
    ? paths.filter((each) => each === path || each.endsWith(`/${path}`))
    : paths.filter((each) => each === path);
  // `response.go` may be a method, so a missing file is known by its slash.
  if (files.length > 0 || /^[\w.@-]+(\/[\w.@[\]-]+)+\.\w+$/.test(path))
    return { name, word: "", owner: "", files, line: line ? Number(line) : null };
  const parts = path.replace(/\(.*/s, "").split(/\??\.|::|#|->/);
  return { name, word: wordOf(parts.at(-1)?.trim() ?? ""), owner: parts.at(-2) ?? "", files: null, line: null };
}

function rankOf({ word, owner }: Query, { path, text }: SearchHit, near: readonly string[]): number {
  const code = platformOf(path) && !isComment(text) && !looksLikeImport(text) ? 2 : 0;
  const owned =
    owner && (stemOf(path).toLowerCase().replace(/[_-]/g, "") === owner.toLowerCase() || mentions(text, owner)) ? 2 : 0;
  const close = Math.max(0, ...near.map((each) => nearness(each, path)));
  return (looksLikeDefinition(text, word) ? 10 : 0) + code + owned + close - Number(isTestPath(path));
}

function partOfFile(file: CodeFile, around: number | null): Excerpt {
  const line = Math.max(1, Math.min(around ?? 1, file.lines.length) - LONGEST / 2);
  const endLine = Math.min(file.lines.length, line + LONGEST - 1);
  return {
    path: file.path,
    line,
    endLine,
    text: textBetween(file, line, endLine),
    within: null,
    cut: endLine < file.lines.length,
  };
}

async function excerptsFor(
  query: Query,
  hits: readonly SearchHit[],
  files: ReadonlyMap<string, CodeFile>,
): Promise<[Excerpt[], Excerpt[]]> {
  if (query.files)
    return [
      query.files
        .slice(0, 2)
        .flatMap((path) => files.get(path) ?? [])
        .map((file) => partOfFile(file, query.line)),
      [],
    ];
  const holding = [...new Set(hits.map(({ path }) => path))].flatMap((path) => files.get(path) ?? []);
  const defined = (
    await Promise.all(
      holding.map(async (file) => (await symbolsNamed(file, query.word)).map((symbol) => ({ file, symbol }))),
    )
  ).flat();
  const owned = defined.filter(({ symbol }) => ownerOf(symbol.name) === query.owner);
  const chosen = (query.owner && owned.length > 0 ? owned : defined).slice(0, MOST_DEFINITIONS);
  const definitions = await Promise.all(chosen.map(({ file, symbol }) => definitionExcerpt(file, symbol, LONGEST)));
  const uses: Excerpt[] = [];
  for (const { path, line } of hits) {
    const file = files.get(path);
    const shown = [...definitions, ...uses].some(
      (each) => each.path === path && each.line <= line && line <= each.endLine,
    );
    const defines = defined.some((each) => each.file === file && each.symbol.header.line === line);
    if (file && !shown && !defines && uses.length < MOST_USES) uses.push(await useExcerpt(file, line));
  }
  return [definitions, uses];
}

/** Each name's definitions and uses, from one search. Empty where there is no repository to search. */
export async function lookUp(
  names: readonly string[],
  subject: Pick<Subject, "after" | "change">,
  { skip }: ContextOptions,
): Promise<LookUp[]> {
  const { after, change } = subject;
  if (!after || names.length === 0) return [];
  const paths = await after.list();
  const near = change.files.slice(0, 20).map(({ path }) => path);
  const queries = [...new Set(names)]
    .map((name) => queryOf(name, paths))
    .filter(({ word, files }) => files || /^.+$/.test(word));
  const words = [...new Set(queries.flatMap(({ word }) => word || []))];
  const byWord = hitsByWord(words.length > 0 ? await after.search(words) : [], words);
  const plans = queries.map((query) => {
    const all = byWord.get(query.word) ?? [];
    const ranked = best(
      all.filter(({ text }) => isReadable(text)).map((hit) => ({ ...hit, score: rankOf(query, hit, near) })),
    );
    const allowed = (hits: readonly SearchHit[]): string[] =>
      [...new Set(hits.map(({ path }) => path))].filter((path) => !skip(path)).slice(0, MOST_FILES / 2);
    const defining = ranked.filter(({ text }) => looksLikeDefinition(text, query.word));
    const wanted = query.files?.filter((path) => !skip(path)).slice(0, 2) ?? [
      ...allowed(defining),
      ...allowed(ranked.slice(defining.length)),
    ];
    return {
      query,
      count: query.files?.length ?? all.length,
      wanted,
      hits: ranked.filter(({ path }) => wanted.includes(path)),
    };
  });
  const files = await fileOpener(after)(plans.flatMap(({ wanted }) => wanted));
  return Promise.all(
    plans.map(async ({ query, count, hits }) => {
      const [definitions, uses] = await excerptsFor(query, hits, files);
      const label =
        (kind: Snippet["kind"], score: number) =>
        (excerpt: Excerpt): Snippet => ({ ...excerpt, kind, name: query.name, forPaths: [], score });
      return {
        name: query.name,
        count,
        snippets: [...definitions.map(label("definition", 2)), ...uses.map(label("caller", 1))],
      };
    }),
  );
}
