import type { FileChange } from "../core/change.ts";
import { linesOf, textOf } from "../core/lines.ts";
import { overlapped } from "../core/overlapped.ts";
import type { Rule } from "../policy/rule.ts";
import { isTooLargeToParse, TOO_LARGE_TO_PARSE } from "../syntax/parse.ts";
import { checkPatterns, detectorsOf } from "./detectors.ts";
import type { Detector, Match } from "./match.ts";
import { touchedMatches } from "./patterns.ts";

/** While a file is parsed on another thread, this one goes on to the next, most of which need no parse. */
const FILES_AT_ONCE = 32;

export interface Hit {
  readonly rule: Rule;
  readonly match: Match;
}

/** A rename counts under both names, so that moving a file out of a scope does not hide what it removes. */
export function inScope(rule: Pick<Rule, "covers">, file: FileChange): boolean {
  return rule.covers(file.path, file.text) || (file.oldPath !== null && rule.covers(file.oldPath));
}

/** Once for each place, however many triggers or patterns find it, and in file order. */
async function matchesIn(rule: Rule, file: FileChange, change: readonly FileChange[]): Promise<Match[]> {
  const byPlace = new Map<string, Match>();
  for (const detector of detectorsOf(rule)) {
    for (const match of detector.mayMatch(file) ? await detector.find(file, change) : []) {
      const place = `${match.side} ${match.range?.line} ${match.column}`;
      const leftScope = match.side === "new" && match.range !== null && !rule.covers(file.path, file.text);
      if (!byPlace.has(place) && !leftScope) byPlace.set(place, match);
    }
  }
  return [...byPlace.values()].sort((a, b) => (a.range?.line ?? 0) - (b.range?.line ?? 0) || a.column - b.column);
}

function needsMissingTree(detectors: readonly Detector[], file: FileChange): boolean {
  return detectors.some((each) => each.parses && isTooLargeToParse(textOf(file, each.parses)) && each.mayMatch(file));
}

/**
 * Every match of the rules' triggers that the change touches. `sees` keeps files from a rule.
 * `unparsed` has the files that a rule might have matched, had they not been too large to parse.
 * Rejects before any matching if a rule that covers a changed file has an unusable pattern.
 */
export async function matchRules(
  rules: readonly Rule[],
  change: readonly FileChange[],
  sees: (rule: Rule, file: FileChange) => boolean = () => true,
): Promise<{
  readonly hits: Hit[];
  readonly blindSpots: string[];
  readonly unparsed: { rule: Rule; file: FileChange }[];
}> {
  const covered = new Map<Rule["covers"], ReadonlySet<FileChange>>();
  const active: { rule: Rule; detectors: readonly Detector[]; scoped: ReadonlySet<FileChange> }[] = [];
  const hits: Hit[] = [];
  const unparsed: { rule: Rule; file: FileChange }[] = [];
  const blindSpots = new Set<string>();
  for (const rule of rules) {
    const scoped = covered.getOrInsertComputed(
      rule.covers,
      () => new Set(change.filter((file) => inScope(rule, file))),
    );
    if (scoped.size === 0) continue;
    // Built-in patterns are checked by the tests, and checking one here would load its grammar for every review.
    if (!rule.builtIn) await checkPatterns(rule, [...scoped]);
    const detectors = detectorsOf(rule);
    active.push({ rule, detectors, scoped });
    const whole = detectors.flatMap((each) => each.findInAll?.([...scoped].filter((file) => sees(rule, file))) ?? []);
    for (const match of whole) hits.push({ rule, match });
  }
  // File by file, so that one index of words and one syntax tree serve every rule, and can then be dropped.
  async function check(file: FileChange): Promise<{ rule: Rule; file: FileChange; matches: Match[] }[]> {
    const likely = active.filter(
      ({ rule, detectors, scoped }) =>
        scoped.has(file) && sees(rule, file) && detectors.some((each) => each.mayMatch(file)),
    );
    await touchedMatches(
      file,
      "new",
      likely.flatMap(({ detectors }) => detectors.flatMap((each) => each.patternsFor?.(file) ?? [])),
    );
    const results = [];
    for (const { rule } of likely) results.push({ rule, file, matches: await matchesIn(rule, file, change) });
    return results;
  }
  for await (const results of overlapped(change, FILES_AT_ONCE, check)) {
    for (const { rule, file, matches } of results) {
      const detectors = detectorsOf(rule);
      for (const match of matches) hits.push({ rule, match });
      if (needsMissingTree(detectors, file)) unparsed.push({ rule, file });
      const blind = matches.length > 0 || rule.builtIn ? [null] : detectors.map((each) => each.blindSpot?.(file));
      if (blind.every(Boolean))
        blindSpots.add(
          `Rule ${rule.id} did not run on some files in its scope: ${blind[0]}. Mend the pattern, or narrow the rule with \`languages\`.`,
        );
    }
  }
  return { hits, blindSpots: [...blindSpots], unparsed };
}

/** The lines on which the rule would fire if the change had written the whole file. */
async function untouchedLines(rule: Rule, file: FileChange): Promise<number[]> {
  const edits = [{ oldStart: 1, newStart: 1, removed: [], added: linesOf(textOf(file, "new")) }];
  const matches = await matchesIn(rule, { ...file, status: "added", oldPath: null, edits }, [file]);
  return [...new Set(matches.flatMap(({ range }) => range?.line ?? []))];
}

/** One rule's matches in one file or, if it has none, the reason as a clause. Questions are not asked. */
export async function explainRule(
  rule: Rule,
  file: FileChange,
  change: readonly FileChange[] = [file],
): Promise<{ readonly matches: readonly Match[]; readonly reason: string | null }> {
  const missed = (reason: string): { matches: Match[]; reason: string } => ({ matches: [], reason });
  if (!inScope(rule, file))
    return missed(
      `the file is outside its scope (${[...rule.scope, ...rule.languages.map(({ id }) => id)].join(", ")})`,
    );
  if (rule.triggers.length === 0)
    return missed("it has no trigger: a model is asked its question about every change in scope");
  await checkPatterns(rule, [file]);
  const detectors = detectorsOf(rule);
  const scoped = change.filter((each) => inScope(rule, each));
  const matches = [
    ...(await matchesIn(rule, file, change)),
    ...detectors.flatMap((each) => each.findInAll?.(scoped) ?? []),
  ];
  if (matches.length > 0) return { matches, reason: null };
  if (needsMissingTree(detectors, file)) return missed(TOO_LARGE_TO_PARSE);
  const lines = await untouchedLines(rule, file);
  if (lines.length > 0)
    return missed(`it matches at line ${lines.slice(0, 5).join(", ")}, but the change does not touch that`);
  const kind = file.kind === "text" ? [] : [`the file is not read as text (${file.kind})`];
  // A trigger that is written for another language says nothing, unless all of them are.
  const sighted = detectors.filter((each) => !each.blindSpot?.(file));
  const misses = (sighted.length > 0 ? sighted : detectors).map((each) => each.miss(file, change));
  return missed([...new Set([...kind, ...misses])].join("; "));
}
