import type { RE2JS } from "re2js";
import type { FileChange, LineRange, Side } from "../../core/change.ts";
import { messageOf } from "../../core/error.ts";
import { rangeOf, textOf, touches } from "../../core/lines.ts";
import type { Fault } from "../../policy/fault.ts";
import type { TriggerOf } from "../../policy/trigger-schema.ts";
import { listOf } from "../../policy/vocabulary.ts";
import { type Detector, type Match, match } from "../match.ts";
import { plainlyValid, prefilterOf } from "../regex-syntax.ts";
import { watching } from "../removal.ts";
import { changedText, sideWatched } from "../side-text.ts";

type Matcher = ReturnType<RE2JS["matcher"]>;

interface Expression {
  readonly source: string;
  readonly multiline: boolean;
  readonly passes: (text: string) => boolean;
  readonly compiled: () => Promise<RE2JS>;
}

function expressionOf(written: string, trigger: TriggerOf<"regex">): Expression {
  // A YAML block scalar ends in a newline that its author did not mean.
  const source = (trigger["ignore-case"] ? "(?i)" : "") + written.replace(/\n$/, "");
  const outsideClasses = source.replace(/\\\\|\\\[|\[\^[^\]]*\]/g, "");
  let compiled: Promise<RE2JS> | undefined;
  let passes: Expression["passes"] | undefined;
  return {
    source,
    multiline: trigger.multiline ?? /\\n|\n|\(\?[a-zA-Z]*s/.test(outsideClasses),
    passes(text: string): boolean {
      passes ??= prefilterOf(source);
      return passes(text);
    },
    compiled(): Promise<RE2JS> {
      compiled ??= import("re2js").then(({ RE2JS }) => RE2JS.compile(source, RE2JS.MULTILINE));
      return compiled;
    },
  };
}

function matchAt(found: Matcher, file: FileChange, side: Side, range: LineRange, column: number): Match {
  const numbered = Array.from({ length: found.groupCount() }, (_, index) => [index + 1, index + 1] as const);
  const groups = [...numbered, ...Object.entries(found.pattern().namedGroups())];
  const captures = Object.fromEntries(groups.map(([name, index]) => [name, found.group(index as number) ?? ""]));
  return match({ file, side, range, column, text: found.group() ?? "", captures });
}

function inLines(compiled: RE2JS, { passes }: Expression, file: FileChange, side: Side): Match[] {
  return file.edits.flatMap((edit) =>
    (side === "new" ? edit.added : edit.removed).flatMap((text, index) => {
      const found = passes(text) ? compiled.matcher(text) : null;
      if (!found?.find()) return [];
      const line = rangeOf(edit, side).line + index;
      return [matchAt(found, file, side, { line, endLine: line }, found.start())];
    }),
  );
}

function inText(compiled: RE2JS, file: FileChange, side: Side): Match[] {
  const text = textOf(file, side);
  const found = compiled.matcher(text);
  const matches: Match[] = [];
  let [line, lineStart, lineEnd] = [1, 0, text.indexOf("\n")];
  const advanceTo = (offset: number): number => {
    while (lineEnd >= 0 && lineEnd < offset)
      [line, lineStart, lineEnd] = [line + 1, lineEnd + 1, text.indexOf("\n", lineEnd + 1)];
    return line;
  };
  while (found.find()) {
    if (found.end() === found.start()) continue;
    const [first, column] = [advanceTo(found.start()), found.start() - lineStart];
    const range = { line: first, endLine: advanceTo(found.end() - 1) };
    if (touches(file, side, range)) matches.push(matchAt(found, file, side, range, column));
  }
  return matches;
}

export function regexDetector(trigger: TriggerOf<"regex">): Detector {
  const expressions = listOf(trigger.pattern).map((written) => expressionOf(written, trigger));
  const passes = (expression: Expression, file: FileChange, side: Side): boolean =>
    file.edits.length > 0 && expression.passes(expression.multiline ? textOf(file, side) : changedText(file, side));

  async function findOn(file: FileChange, side: Side): Promise<Match[]> {
    const found: Match[][] = [];
    for (const expression of expressions.filter((each) => passes(each, file, side))) {
      const compiled = await expression.compiled();
      found.push(expression.multiline ? inText(compiled, file, side) : inLines(compiled, expression, file, side));
    }
    return found.flat();
  }

  return {
    async fault(): Promise<Fault | null> {
      for (const [index, { source, compiled }] of expressions.entries()) {
        try {
          if (!plainlyValid(source)) await compiled();
        } catch (error) {
          const advice = "Write it in RE2 syntax, which has no lookahead, lookbehind or backreferences.";
          return { keys: ["pattern", index], cause: `bad regular expression: ${messageOf(error)}`, advice };
        }
      }
      return null;
    },
    mayMatch: (file) => expressions.some((expression) => passes(expression, file, sideWatched(trigger))),
    find: watching(trigger, findOn),
    miss: () => `its regular expression matches no ${trigger.watch ?? "added"} line`,
  };
}
