import { linesOf, mapLine, mergeRanges } from "../core/lines.ts";
import { scopeOf } from "../policy/scope.ts";
import { printPath } from "../review/listing.ts";
import { fenced as codeFence } from "../review/rules/wording.ts";
import type { Bench } from "./bench.ts";
import { pathsOf, type Target } from "./target.ts";

/** A longer file is shown only around its items. */
const WHOLE_FILE_LENGTH = 40_000;
const MARGIN = 80;

export function fenced(text: string): string {
  return codeFence(text.replace(/\n$/, ""));
}

function itemText({ priority, path, line, title, finding, conversation }: Target, index: number): string {
  const removed = finding?.side === "old" ? ", about code that the change removed" : "";
  const place = path === null ? "the whole change" : `${printPath(path)}${line === null ? "" : `:${line}`}${removed}`;
  const others = finding?.otherPlaces.map((other) => `${printPath(other.path)}:${other.line}`).join(", ");
  return [
    `## Item ${index + 1} (${priority}): ${place}`,
    finding && [finding.rule && `Rule ${finding.rule}:`, title].filter(Boolean).join(" "),
    finding?.detail,
    finding?.guideline && `The team's guideline: ${finding.guideline.sentence}`,
    finding?.quote && `The code:\n${fenced(finding.quote)}`,
    finding?.suggestion && `The reviewer proposes:\n${fenced(finding.suggestion)}`,
    others && `The same cause shows at ${others}.`,
    conversation && `The thread:\n${fenced(conversation)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function fileText(path: string, text: string, targets: readonly Target[]): string {
  if (text.length <= WHOLE_FILE_LENGTH) return `## File ${printPath(path)}\n${fenced(text)}`;
  const lines = linesOf(text);
  const places = targets.flatMap((target) => [target, ...(target.finding?.otherPlaces ?? [])]);
  const ranges = places
    .filter((place) => place.path === path)
    .map(({ line }) => ({ line: Math.max(1, (line ?? 1) - MARGIN), endLine: (line ?? 1) + MARGIN }));
  return mergeRanges([{ line: 1, endLine: MARGIN / 2 }, ...ranges])
    .map(({ line, endLine }) => {
      const part = lines.slice(line - 1, endLine).join("\n");
      return `## File ${printPath(path)}, from line ${line}\n${fenced(part.slice(0, WHOLE_FILE_LENGTH))}`;
    })
    .join("\n\n");
}

async function placedIn(bench: Bench, tree: string, targets: readonly Target[]): Promise<readonly Target[]> {
  if (tree === bench.start.tree) return targets;
  const files = await bench.diff(bench.start.tree, tree);
  return targets.map((target) => {
    const edits = files.find(({ path }) => path === target.path)?.edits ?? [];
    return { ...target, line: target.line && (mapLine(edits, "old", target.line) ?? target.line) };
  });
}

/** What follows the instructions in a fixer's prompt. `lesson` says what went wrong with an earlier attempt. */
export async function briefing(bench: Bench, tree: string, given: readonly Target[], lesson = ""): Promise<string> {
  const targets = await placedIn(bench, tree, given);
  const paths = [...new Set(targets.flatMap(pathsOf))];
  const conventions = bench.policy.settings.fixers
    .filter(({ scope }) => scope.length === 0 || paths.some(scopeOf(scope)))
    .map(({ instructions }) => instructions.trim());
  const title = bench.start.change.intent?.title;
  const blind = bench.fixer?.browses === false;
  const files = blind ? await bench.read(tree, paths) : [];
  const related = blind ? await bench.related(paths) : "";
  const words = [
    conventions.length > 0 && `## The team's instructions for these files\n${conventions.join("\n")}`,
    title && `The change under review is titled ${JSON.stringify(title)}.`,
    ...targets.map(itemText),
  ];
  // Code is masked as code already. Masked again as prose, it would no longer match the files that are to be edited.
  return [
    await bench.mask(words.filter(Boolean).join("\n\n")),
    lesson && `## An earlier attempt was undone\n${lesson}`,
    ...[...files].map(([path, text]) => fileText(path, text, targets)),
    related && `## Related code\n${related}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
