import type { Change, FileChange, Side } from "../../core/change.ts";
import type { Environment } from "../../core/host.ts";
import { linesOf, rangeOf, textOf } from "../../core/lines.ts";
import { MASK } from "../../core/mask.ts";
import type { SearchHit, Snapshot } from "../../core/snapshot.ts";
import { credentialsIn } from "./environment.ts";
import { type ValueFinder, valueFinder } from "./known-values.ts";
import { ENCODED_LINE } from "./private-keys.ts";
import { isSecretFile, secretFileSpans } from "./secret-files.ts";
import { sightingsIn, spansIn } from "./secrets.ts";
import type { Span } from "./span.ts";
import { isDummy, looksLikePassword } from "./values.ts";

/** Replaces secrets with the mask. Line counts never change, and masking twice changes nothing more. */
export interface Masker {
  /** Masks the text and both sides of the edits. A file with no secret is given back as it is. */
  file(file: FileChange): Promise<FileChange>;
  /** For free text: commit messages, replies, logs. */
  text(text: string): Promise<string>;
  /** Masks what is read and found, and leaves secret files out. */
  snapshot(snapshot: Snapshot): Snapshot;
}

const SIDES: readonly Side[] = ["new", "old"];

function replaceSpans(text: string, spans: readonly Span[]): string {
  let result = "";
  let next = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= next) result += text.slice(next, start) + MASK;
    next = Math.max(next, end);
  }
  return result + text.slice(next);
}

/** Whether a value is masked wherever it occurs, and not only where it was recognised. */
function spreads({ kind, certain }: Pick<Span, "kind" | "certain">, value: string): boolean {
  return certain || (kind !== ENCODED_LINE && looksLikePassword(value) && !isDummy(value));
}

function spreadingValues(text: string, spans: readonly Span[]): string[] {
  return spans.flatMap((span) => [text.slice(span.start, span.end)].filter((value) => spreads(span, value)));
}

/** A file that was renamed from a secret file still holds its values. */
function secretPathOf(file: FileChange): string | undefined {
  return [file.path, file.oldPath ?? ""].find(isSecretFile);
}

async function valuesIn(file: FileChange, side: Side): Promise<string[]> {
  const values = (await sightingsIn(file, side))
    .filter((sighting) => spreads(sighting, sighting.value))
    .map(({ value }) => value);
  const path = secretPathOf(file);
  if (path === undefined) return values;
  const text = textOf(file, side);
  return [
    ...values,
    ...spreadingValues(
      text,
      secretFileSpans(text, path).filter((span) => span.certain),
    ),
  ];
}

async function knownValues(change: Change | null, env: Environment): Promise<ValueFinder> {
  const values = [credentialsIn(env)];
  for (const file of change?.files ?? []) {
    for (const side of SIDES) values.push(await valuesIn(file, side));
  }
  return valueFinder(values.flat());
}

export function createMasker(change: Change | null, env: Environment): Masker {
  let known: Promise<ValueFinder> | undefined;
  const files = new WeakMap<FileChange, Promise<FileChange>>();

  async function mask(text: string, path: string | null): Promise<string> {
    known ??= knownValues(change, env);
    const found = await spansIn(text, path);
    const repeated = valueFinder(spreadingValues(text, found))(text);
    const values = path !== null && isSecretFile(path) ? secretFileSpans(text, path) : [];
    return replaceSpans(text, [...found, ...repeated, ...values, ...(await known)(text)]);
  }

  async function maskFile(file: FileChange): Promise<FileChange> {
    const path = secretPathOf(file) ?? file.path;
    const before = file.edits.some((edit) => edit.removed.length > 0) ? textOf(file, "old") : "";
    const [text, oldText] = [await mask(file.text, path), await mask(before, path)];
    if (text === file.text && oldText === before) return file;
    const lines = { new: linesOf(text), old: linesOf(oldText) };
    const edits = file.edits.map((edit) => {
      const [added = [], removed = []] = SIDES.map((side) => {
        const { line, endLine } = rangeOf(edit, side);
        return lines[side].slice(line - 1, endLine);
      });
      return { ...edit, added, removed };
    });
    return { ...file, text, edits };
  }

  return {
    text: (text) => mask(text, null),
    file: (file) => files.getOrInsertComputed(file, maskFile),
    snapshot: (snapshot) => ({
      list: async () => (await snapshot.list()).filter((path) => !isSecretFile(path)),
      async read(paths: readonly string[]): Promise<Map<string, string>> {
        const texts = new Map<string, string>();
        for (const [path, text] of await snapshot.read(paths.filter((path) => !isSecretFile(path)))) {
          texts.set(path, await mask(text, path));
        }
        return texts;
      },
      async search(words: readonly string[], extensions?: readonly string[]): Promise<SearchHit[]> {
        const hits: SearchHit[][] = [];
        for (const [path, some] of Map.groupBy(await snapshot.search(words, extensions), (hit) => hit.path)) {
          if (isSecretFile(path)) continue;
          const lines = (await mask(some.map((hit) => hit.text).join("\n"), path)).split("\n");
          hits.push(some.map((hit, index) => ({ ...hit, text: lines[index] ?? "" })));
        }
        return hits.flat();
      },
    }),
  };
}
