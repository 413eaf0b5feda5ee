import type { FileChange, Side } from "../core/change.ts";
import { changedRanges, rangeOf, touches } from "../core/lines.ts";
import { parseSide, type Source } from "../syntax/parse.ts";
import { type CodeSymbol, symbolAt, symbolsOf } from "../syntax/symbols.ts";
import { isComment } from "./line-shapes.ts";

export interface ChangedSymbol {
  /** From the old file if it is removed. */
  readonly symbol: CodeSymbol;
  /** `outcome` is what a function returns or throws; `body` is anything else inside it. */
  readonly change: "added" | "removed" | "signature" | "outcome" | "body";
  readonly header: string;
  /** The header of the type that it is in, or nothing. */
  readonly ownerHeader: string;
}

const OUTCOME = /\b(return|throw|raise|yield|panic|reject|bail|ensure)\b|\b(Err|Ok)\(/;
const changes = new WeakMap<FileChange, Promise<ChangedSymbol[]>>();

export function headerText(source: Source, symbol: CodeSymbol | null): string {
  return symbol ? source.text.slice(symbol.header.start, symbol.header.end).replace(/\s+/g, " ") : "";
}

/** Blind to what a formatter changes. */
function signatureOf(source: Source, symbol: CodeSymbol): string {
  const header = headerText(source, symbol);
  return `${symbol.name} ${(symbol.hasBody ? header : header.replace(/=[^>].*/, "")).replace(/\s|,\s*(?=[)}])|[;{]$/g, "")}`;
}

/** The innermost symbol of each changed line of code, and whether any of its lines returns or throws. */
function editedSymbols(file: FileChange, side: Side, source: Source | null): Map<CodeSymbol, boolean> {
  const edited = new Map<CodeSymbol, boolean>();
  if (!source) return edited;
  for (const edit of file.edits) {
    const { line } = rangeOf(edit, side);
    (side === "new" ? edit.added : edit.removed).forEach((text, index) => {
      const symbol = text.trim() === "" || isComment(text) ? null : symbolAt(source, line + index);
      if (symbol) edited.set(symbol, edited.get(symbol) === true || OUTCOME.test(text));
    });
  }
  return edited;
}

async function findChanges(file: FileChange): Promise<ChangedSymbol[]> {
  const read = async (side: Side): Promise<{ source: Source | null; symbols: readonly CodeSymbol[] }> => {
    const source = file.edits.length > 0 ? await parseSide(file, side) : null;
    return { source, symbols: source ? symbolsOf(source) : [] };
  };
  const [now, old] = await Promise.all([read("new"), read("old")]);
  const describe = (source: Source, symbol: CodeSymbol, change: ChangedSymbol["change"]): ChangedSymbol => ({
    symbol,
    change,
    header: headerText(source, symbol),
    ownerHeader: headerText(source, symbol.parent?.kind === "type" ? symbol.parent : null),
  });
  const oldNames = new Set(old.symbols.map(({ name }) => name));
  const newNames = new Set(now.symbols.map(({ name }) => name));
  const oldSignatures = new Set(old.symbols.map((symbol) => signatureOf(old.source as Source, symbol)));
  const edited = editedSymbols(file, "new", now.source);
  const editedBefore = new Map(
    [...editedSymbols(file, "old", old.source)].map(([symbol, outcome]) => [symbol.name, outcome]),
  );

  const present = now.symbols.flatMap((symbol) => {
    const source = now.source as Source;
    if (!touches(file, "new", symbol) && !editedBefore.has(symbol.name)) return [];
    if (!oldNames.has(symbol.name)) return [describe(source, symbol, "added")];
    if (!oldSignatures.has(signatureOf(source, symbol))) return [describe(source, symbol, "signature")];
    const shrank = editedBefore.has(symbol.name) && touches(file, "new", { ...symbol, endLine: symbol.endLine + 1 });
    if (!edited.has(symbol) && !shrank) return [];
    const outcome = symbol.kind !== "test" && (edited.get(symbol) || editedBefore.get(symbol.name));
    return [describe(source, symbol, outcome ? "outcome" : "body")];
  });
  const gone = changedRanges(file, "old").length > 0 ? old.symbols.filter(({ name }) => !newNames.has(name)) : [];
  return [...present, ...gone.map((symbol) => describe(old.source as Source, symbol, "removed"))];
}

export function changedSymbols(file: FileChange): Promise<ChangedSymbol[]> {
  return changes.getOrInsertComputed(file, findChanges);
}

/** Whether other code could name it: it is no test, and is inside no function. */
export function isReachable(symbol: CodeSymbol): boolean {
  const { parent } = symbol;
  if (symbol.kind === "test" || symbol.shortName.endsWith(")")) return false;
  return parent === null || ((parent.kind === "type" || parent.kind === "variable") && isReachable(parent));
}
