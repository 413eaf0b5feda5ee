import { posix } from "node:path";
import type { Archive } from "../../app/learning.ts";
import { compareTexts } from "../../app/rules-bench.ts";
import { asksModel } from "../../calibrate/trial.ts";
import { explainRule } from "../../checks/matching.ts";
import { linesOf } from "../../core/lines.ts";
import { holdsMask } from "../../core/mask.ts";
import type { Rule } from "../../policy/rule.ts";
import { scopeOf } from "../../policy/scope.ts";
import { parseSource, stillParses } from "../../syntax/parse.ts";
import { symbolAt } from "../../syntax/symbols.ts";
import type { FindingRow } from "../store/schema.ts";
import type { Draft, Evidence } from "./draft.ts";

const FEWEST_FOR_A_SCOPE = 3;
const LONGEST_EXAMPLE = 40;
const EVIDENCE_KEPT = 10;
const SIDE_FOLDER = /^(__)?(tests?|specs?|e2e|fixtures|testdata|mocks|examples?|scripts|migrations|vendor)(__)?$/i;
const FILE_KIND = /[._](test|spec|stories|mock|gen|generated|pb)\.\w+$|Tests?\.\w+$/;
const PLAIN = /^[\p{L}\p{N}_./ -]+$/u;

export type FalseAlarm = FindingRow & { readonly path: string };

function evidenceOf({ number, url, path, line, reason, quote, dismissed_by, label }: FalseAlarm): Evidence {
  const marked = label === "wrong" ? "Marked wrong on the dashboard" : "Thumbs down";
  const event = dismissed_by ? `Dismissed by ${dismissed_by}` : marked;
  return { number, url, path, line, event, words: reason, code: quote };
}

/** The groups that a file belongs to. A wide folder such as `src` is none, unless the file is right in it. */
function globsFor(path: string): string[] {
  const folders = path.split("/").slice(0, -1);
  const kind = FILE_KIND.exec(path)?.[0];
  const sides = folders.flatMap((name, index) => (SIDE_FOLDER.test(name) ? folders.slice(0, index + 1).join("/") : []));
  const places = [path, ...sides, ...(folders.length > 1 ? [posix.dirname(path)] : [])];
  return [...(kind ? [`*${kind}`] : []), ...places.filter((place) => PLAIN.test(place)).map((place) => `/${place}`)];
}

/** Places with several false alarms and no accepted finding. Those that explain most come first. */
export function scopeDrafts(rule: Rule, alarms: readonly FalseAlarm[], acceptedPaths: readonly string[]): Draft[] {
  const groups = [...new Set(alarms.flatMap(({ path }) => globsFor(path)))]
    .map((glob) => ({ glob, covers: scopeOf([glob]) }))
    .filter(({ covers }) => !acceptedPaths.some(covers))
    .map(({ glob, covers }) => ({ glob, inside: alarms.filter(({ path }) => covers(path)) }))
    // One file's alarms say nothing of its neighbours.
    .filter(({ glob, inside }) => glob === `/${inside[0]?.path}` || new Set(inside.map(({ path }) => path)).size > 1)
    .sort((a, b) => b.inside.length - a.inside.length);
  const explained = new Set<FalseAlarm>();
  return groups.flatMap(({ glob, inside }): Draft[] => {
    if (inside.filter((alarm) => !explained.has(alarm)).length < FEWEST_FOR_A_SCOPE) return [];
    for (const alarm of inside) explained.add(alarm);
    const place = glob.replace(/^\//, "");
    const note = `${inside.length} findings there were false alarms, and none was accepted. The rule would no longer look there at all. Its flagged examples still match.`;
    const edit = { kind: "narrower-scope", rule: rule.id, glob } as const;
    const evidence = inside.slice(0, EVIDENCE_KEPT).map(evidenceOf);
    return [{ edit, title: `Take ${place} out of ${rule.id}`, note, evidence }];
  });
}

export function unindented(lines: readonly string[]): string {
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return `${lines.map((line) => line.slice(margin)).join("\n")}\n`;
}

/** The function around a line, if it is short enough for an example. */
export async function surroundingsOf(path: string, text: string, line: number): Promise<string | null> {
  const source = await parseSource(path, text);
  const symbol = source && symbolAt(source, line);
  if (!symbol || symbol.endLine - symbol.line >= LONGEST_EXAMPLE) return null;
  return unindented(linesOf(text).slice(symbol.line - 1, symbol.endLine));
}

/** The dismissed code as an example. It must reach the rule's trigger, or it would test nothing. */
export async function exampleDraft(rule: Rule, alarm: FalseAlarm, archive: Archive): Promise<Draft | null> {
  const { path, line, quote, head, side } = alarm;
  if (line === null || !quote || side === "old" || holdsMask(quote)) return null;
  const text = await archive.textAt(head, path);
  const around = text && (await surroundingsOf(path, text, line));
  const whole = text && linesOf(text).length <= LONGEST_EXAMPLE ? text : null;
  // What makes the code an exception is mostly beside it.
  for (const code of [around, unindented(linesOf(quote)), whole]) {
    if (!code || !(await stillParses(path, "", code))) continue;
    if (rule.triggers.length > 0 && (await explainRule(rule, compareTexts(path, null, code))).reason !== null) continue;
    const note = asksModel(rule)
      ? "An example changes no review. It makes `plumbline rules test` fail for as long as the model flags this code, so reword the rule's question with it."
      : "An example changes no review. The rule's trigger matches this code, so `plumbline rules test` fails until you narrow the trigger or add a question with it.";
    const edit = { kind: "allowed-example", rule: rule.id, path, code } as const;
    return { edit, title: `Add an allowed example to ${rule.id}`, note, evidence: [evidenceOf(alarm)] };
  }
  return null;
}
