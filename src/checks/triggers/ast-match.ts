import type { FileChange, Side } from "../../core/change.ts";
import type { Fault } from "../../policy/fault.ts";
import { languagesInScope } from "../../policy/languages.ts";
import type { Rule } from "../../policy/rule.ts";
import type { TriggerOf } from "../../policy/trigger-schema.ts";
import { listOf } from "../../policy/vocabulary.ts";
import type { Language } from "../../syntax/language.ts";
import type { PatternSpec } from "../../syntax/literals.ts";
import { PatternError } from "../../syntax/pattern.ts";
import { type Detector, type Match, match } from "../match.ts";
import { compiledFor, parsesInAny, touchedMatches } from "../patterns.ts";
import { watching } from "../removal.ts";
import { languageOn, lineStarts, sideWatched } from "../side-text.ts";
import { sieveOf } from "../sieve.ts";

function specsOf({ pattern, rule, constraints: written, utils }: TriggerOf<"ast-match">): PatternSpec[] {
  const entries = Object.entries(written ?? {}).map(
    ([name, each]) => [name, typeof each === "string" ? { regex: each } : each] as const,
  );
  if (rule) return [{ rule, constraints: Object.fromEntries(entries), utils }];
  const patterns = listOf(pattern);
  const binds = (text: string, name: string): boolean =>
    text.split(/[^\w$]+/).some((word) => word.replace(/^\$+/, "$") === name.replace(/^\$*/, "$"));
  return patterns.map((text) => {
    // A constraint holds for the patterns that have its metavariable.
    const own = entries.filter(([name]) => binds(text, name) || !patterns.some((other) => binds(other, name)));
    return { pattern: text, constraints: Object.fromEntries(own), utils };
  });
}

/** A pattern may be meant for only some of the languages in scope, so it is at fault only if it parses in none. */
function faultIn(specs: readonly PatternSpec[], rule: Rule, files: readonly FileChange[]): Fault | null {
  const possible = rule.languages.length > 0 ? rule.languages : languagesInScope(rule.scope);
  const present = files.slice(0, 20).flatMap((file) => languageOn(file, "new") ?? []);
  const languages = [...new Set([...present, ...possible])];
  if (languages[0] === undefined) {
    return { keys: [], cause: "no file in its scope has a grammar", advice: "Use a regex trigger for these files." };
  }
  for (const [index, spec] of specs.entries()) {
    if (parsesInAny(spec, languages)) continue;
    const { message, advice } = compiledFor(spec, languages[0]) as PatternError;
    return { keys: "rule" in spec ? ["rule"] : ["pattern", index], cause: message, advice };
  }
  return null;
}

function isParsed(file: FileChange, side: Side): boolean {
  return file.edits.length > 0 && languageOn(file, side) !== null;
}

export function astDetector(trigger: TriggerOf<"ast-match">, rule: Rule): Detector {
  const specs = specsOf(trigger).map((spec) => ({ spec, passes: sieveOf(spec, rule.builtIn) }));
  let sound = false;
  const watched = sideWatched(trigger);
  const possibleIn = (file: FileChange, side: Side): PatternSpec[] =>
    isParsed(file, side) ? specs.filter(({ passes }) => passes(file, side)).map(({ spec }) => spec) : [];
  const unparsedIn = (language: Language | null): boolean =>
    language !== null && specs.every(({ spec }) => compiledFor(spec, language) instanceof PatternError);

  async function findOn(file: FileChange, side: Side): Promise<Match[]> {
    return (await touchedMatches(file, side, possibleIn(file, side)))
      .filter((found) => trigger.context === undefined || found.withinFunction)
      .map(({ line, endLine, start, text, captures }) => {
        const column = start - (lineStarts(file, side)[line - 1] ?? 0);
        return match({ file, side, range: { line, endLine }, column, text: text.replace(/\n$/, ""), captures });
      });
  }

  return {
    async fault(files) {
      const fault = sound
        ? null
        : faultIn(
            specs.map(({ spec }) => spec),
            rule,
            files ?? [],
          );
      sound = fault === null;
      return fault;
    },
    parses: watched,
    mayMatch: (file) => isParsed(file, watched) && specs.some(({ passes }) => passes(file, watched)),
    patternsFor: (file) => (watched === "new" ? possibleIn(file, "new") : []),
    find: watching(trigger, findOn),
    blindSpot(file) {
      const language = languageOn(file, watched);
      return unparsedIn(language) ? `its pattern does not parse as ${language?.name}` : null;
    },
    miss(file) {
      const language = languageOn(file, watched);
      if (!language) return "the file's language has no grammar";
      if (unparsedIn(language)) return `its pattern does not parse as ${language.name}`;
      return `its pattern matches no ${trigger.watch ?? "added"} code${trigger.context ? " inside a function" : ""}`;
    },
  };
}
