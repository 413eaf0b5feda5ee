import type { Colors, Formatter } from "picocolors/types.js";
import type { Priority } from "../core/priority.ts";
import { oneLine, placeOf, type Reported, replacementOf } from "./findings.ts";
import { clipped, printable, widthOf, wrapped } from "./terminal.ts";

export interface Screen {
  readonly colours: Colors;
  readonly columns: number;
}

const TINTS = { P0: "red", P1: "yellow", P2: "cyan", info: "blue" } as const satisfies Record<Priority, string>;
const MOST_MARKED_LINES = 10;
/** A minified line would fill the screen. */
const WIDEST_CODE = 200;

function label(finding: Reported, colours: Colors): string {
  const origin = finding.rule ?? (finding.guideline ? "guideline" : "extra suggestion");
  const text = `${finding.priority}${finding.blocks ? " blocking" : ""} [${printable(origin)}]`;
  return colours.bold(colours[TINTS[finding.priority]](text));
}

function place(finding: Reported): string {
  const where = printable(placeOf(finding) ?? "the whole change");
  if (finding.line === null) return finding.path === null ? where : `${where} (the whole file)`;
  return finding.side === "old" ? `${where} (removed code)` : where;
}

/** A finding in one line. */
export function briefDiagnostic(finding: Reported, { colours }: Screen): string {
  return `${label(finding, colours)} ${printable(oneLine(finding.title))} ${colours.dim(`--> ${place(finding)}`)}`;
}

type Row = (number: number | string, text: string) => string;

function excerptRows(finding: Reported, row: Row, width: number, tint: Formatter): string[] {
  const { line, quote } = finding;
  if (line === null || quote === null) return [];
  const endLine = finding.endLine ?? line;
  const excerpt = finding.excerpt ?? { line, text: quote };
  const rows = excerpt.text.split("\n").flatMap((raw, index) => {
    const number = excerpt.line + index;
    const code = clipped(printable(raw), width).trimEnd();
    if (number < line || number > endLine) return [row(number, line === endLine ? code : `  ${code}`)];
    if (line === endLine) {
      const indent = code.length - code.trimStart().length;
      const carets = "^".repeat(Math.max(1, widthOf(code.trimStart())));
      return [row(number, code), row("", " ".repeat(widthOf(code.slice(0, indent))) + tint(carets))];
    }
    const elided = endLine - line >= MOST_MARKED_LINES && number >= line + 5 && number <= endLine - 3;
    if (elided) return number === line + 5 ? [row("…", tint("|"))] : [];
    const marked = row(number, `${tint(number === line ? "/" : "|")} ${code}`);
    return number === endLine ? [marked, row("", tint(`|${"_".repeat(Math.max(1, widthOf(code)))}^`))] : [marked];
  });
  return [row("", ""), ...rows, row("", "")];
}

function fixRows(finding: Reported, gutter: number, colours: Colors): string[] {
  const added = replacementOf(finding);
  if (added === null) return [];
  const rows = (lines: readonly string[], sign: string, tint: Formatter): string[] =>
    lines.map((code, index) => {
      const number = String((finding.line ?? 1) + index).padStart(gutter);
      return `${colours.dim(number)} ${tint(`${sign} ${printable(code)}`.trimEnd())}`;
    });
  return [...rows(finding.quote?.split("\n") ?? [], "-", colours.red), ...rows(added, "+", colours.green)];
}

/** A finding in full: the conclusion, the place, the marked code, the reason, and the fix as a diff. */
export function diagnostic(finding: Reported, { colours, columns }: Screen): string {
  const { guideline, otherPlaces, otherRules } = finding;
  const shown = finding.excerpt ? finding.excerpt.line + finding.excerpt.text.split("\n").length - 1 : 0;
  const fixed = (finding.line ?? 1) + (replacementOf(finding)?.length ?? 0) - 1;
  const gutter = String(Math.max(shown, fixed, finding.endLine ?? 1)).length;
  const margin = " ".repeat(gutter);
  const row: Row = (number, text) => `${colours.blue(`${String(number).padStart(gutter)} |`)} ${text}`.trimEnd();
  const note = (name: string, text: string): string[] => {
    if (text.trim() === "") return [];
    const [first, ...rest] = wrapped(`${name}: ${text.trim()}`, columns - gutter - 3);
    const head = colours.bold(`${name}:`) + first?.slice(name.length + 1);
    return [`${margin} ${colours.blue("=")} ${head}`, ...rest.map((line) => `${margin}   ${line}`.trimEnd())];
  };
  const fix = fixRows(finding, gutter, colours);
  const symbol = finding.symbol === null ? "" : colours.dim(` in ${printable(finding.symbol)}`);
  return [
    `${label(finding, colours)} ${colours.bold(printable(oneLine(finding.title)))}`,
    `${margin}${colours.blue("-->")} ${place(finding)}${symbol}`,
    ...excerptRows(finding, row, Math.min(columns - gutter - 6, WIDEST_CODE), colours[TINTS[finding.priority]]),
    ...note("why", finding.detail),
    ...note("guideline", guideline ? `"${guideline.sentence}" (${guideline.path}:${guideline.line})` : ""),
    ...note("also at", otherPlaces.map(({ path, line }) => `${path}:${line}`).join(", ")),
    ...note("also breaks", otherRules.join(", ")),
    ...(fix.length > 0 ? [`${margin} ${colours.blue("=")} ${colours.bold("fix:")}`, ...fix] : []),
  ].join("\n");
}
