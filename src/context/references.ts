import type { FileChange } from "../core/change.ts";
import { changedSymbols, isReachable } from "./changed-symbols.ts";
import { importsIn } from "./imports.ts";
import { modulesAmong } from "./modules.ts";
import { isDistinctive, isSearchable, wordOf, wordsIn } from "./names.ts";
import { isTestPath, nearness, platformOf, stemOf } from "./paths.ts";
import { best, compareText } from "./snippet.ts";

export interface Reference {
  readonly a: string;
  readonly b: string;
  readonly weight: number;
}

const WEIGHTS = { counterpart: 5, name: 2, import: 1 };
const MOST_FOR_NAMES = 6;
/** A name that more of the changed files define says nothing about which belong together. */
const MOST_DEFINERS = 3;

function subjectOf(path: string): string {
  return stemOf(path)
    .replace(/^test_|[_-](test|spec)s?$|(?<=.)(Tests?|IT|Spec)$/g, "")
    .toLowerCase();
}

function addTo(lists: Map<string, string[]>, key: string, path: string): void {
  const list = lists.getOrInsert(key, []);
  if (list.at(-1) !== path) list.push(path);
}

/** Pairs of changed files that belong together, heaviest first. */
export async function referencesBetween(files: readonly FileChange[]): Promise<Reference[]> {
  const code = files.filter(({ path, kind }) => kind === "text" && platformOf(path));
  const pairs = new Map<string, Reference>();
  const link = (one: string, other: string, weight: number): void => {
    const [a, b] = [one, other].sort() as [string, string];
    if (a !== b) pairs.set(`${a}\0${b}`, { a, b, weight: weight + (pairs.get(`${a}\0${b}`)?.weight ?? 0) });
  };
  const definers = new Map<string, string[]>();
  const subjects = new Map<string, string[]>();
  for (const file of code) {
    if (!isTestPath(file.path)) addTo(subjects, `${platformOf(file.path)} ${subjectOf(file.path)}`, file.path);
    for (const { symbol } of await changedSymbols(file)) {
      const name = wordOf(symbol.shortName);
      if (isReachable(symbol) && isSearchable(name)) addTo(definers, name, file.path);
    }
  }
  const modules = modulesAmong(code.map(({ path }) => path));
  for (const { path, text, edits } of code) {
    const imported = new Set(importsIn(path, text).flatMap((each) => modules.filesOf(each, path)));
    for (const other of imported) link(path, other, WEIGHTS.import);
    const shared = new Map<string, number>();
    for (const word of new Set(edits.flatMap(({ added, removed }) => [...added, ...removed].flatMap(wordsIn)))) {
      const defining = definers.get(word) ?? [];
      for (const other of defining.length <= MOST_DEFINERS ? defining : []) {
        if (isDistinctive(word) || imported.has(other)) shared.set(other, (shared.get(other) ?? 0) + WEIGHTS.name);
      }
    }
    for (const [other, weight] of shared) link(path, other, Math.min(weight, MOST_FOR_NAMES));
    // A test has its subject, and a header its source.
    if (!isTestPath(path) && !/\.h(h|pp|xx)?$/i.test(path)) continue;
    const namesakes = (subjects.get(`${platformOf(path)} ${subjectOf(path)}`) ?? []).filter((other) => other !== path);
    const [nearest] = best(
      namesakes.map((other) => ({ path: other, line: 0, score: nearness(path, other) })),
      1,
    );
    if (nearest) link(path, nearest.path, WEIGHTS.counterpart);
  }
  return [...pairs.values()].sort((x, y) => y.weight - x.weight || compareText(x.a, y.a) || compareText(x.b, y.b));
}
