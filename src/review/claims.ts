import type { FileChange } from "../core/change.ts";
import { linesOf, touches } from "../core/lines.ts";
import { type Draft, draft } from "../core/outcome.ts";
import type { Place } from "../core/review.ts";
import type { Assignment } from "./assignment.ts";
import { fileNamed, locate } from "./grounding.ts";
import { type Layout, shiftLine } from "./listing.ts";
import type { Reading } from "./reading.ts";
import type { Stated } from "./replies.ts";
import { checkedSuggestion } from "./suggestion.ts";

/** A model's finding that is grounded in the change, and may still have to be verified. */
export interface Claim {
  readonly draft: Draft;
  readonly file: FileChange;
  /** Identifiers whose definitions or uses would settle it. */
  readonly check: readonly string[];
}

export type Rejected = Draft & { readonly reason: string };

export interface Account {
  readonly summary: string;
  readonly praise: string | null;
  readonly claims: readonly Claim[];
  readonly rejected: readonly Rejected[];
  readonly malformed: number;
}

export const CONFIDENCE = { shown: 0.9, likely: 0.7, possible: 0.4 } as const;

const MOST_NAMES = 2;
const SAYS_ABSENT =
  /\b(unused|never (used|called|read|defined|imported)|not (defined|declared|imported|exported)|does not exist|no longer exists)\b|未定义|未使用|未定義/i;

/** A claim that something is missing or unused is searched for, even when the model asks for no check. */
function namesToCheck({ check, title, detail }: Stated): string[] {
  const mentioned = SAYS_ABSENT.test(`${title} ${detail}`)
    ? [...`${title} ${detail}`.matchAll(/`([\w$.]+)(?:\(\))?`/g)].map((match) => match[1] ?? "")
    : [];
  return [...new Set(check.length > 0 ? check : mentioned)]
    .map((name) => name.trim())
    .filter(Boolean)
    .slice(0, MOST_NAMES);
}

/** Grounds each finding of one answer, or says why it is dropped. */
export async function accountOf(
  reading: Reading,
  value: unknown,
  memo: unknown,
  assignment: Assignment,
): Promise<Account> {
  const { masker, guidelines } = assignment;
  const reply = reading.statement.parse(value);
  const lineIn = (file: FileChange, line: number): number =>
    shiftLine(file.path, Math.round(line), memo as Layout | undefined, reading.question.memo as Layout);
  const named = (path: string): FileChange | null =>
    fileNamed(reading.files, path) ?? fileNamed(assignment.files, path);
  const oneLine = async (text: string): Promise<string> => (await masker.text(text)).replace(/\s+/g, " ").trim();

  function placeOf(text: string): Place[] {
    const [, path = "", number] = /^(.+):(\d+)(?:-\d+)?$/.exec(text.trim()) ?? [];
    const file = named(path);
    const line = file ? lineIn(file, Number(number)) : 0;
    return file && line >= 1 && line <= linesOf(file.text).length ? [{ path: file.path, line }] : [];
  }

  const claims: Claim[] = [];
  const rejected: Rejected[] = [];
  for (const item of reply.stated) {
    const among = (files: readonly FileChange[]): ReturnType<typeof locate> =>
      locate(files, item, (each) => lineIn(each, item.line));
    const shown = among(reading.files);
    const { file, anchor } = shown.file ? shown : among(assignment.files);
    const words = item.guideline;
    const guideline =
      words && file
        ? reading.passages
            .filter((passage) => guidelines.appliesTo(passage, file.path))
            .map((passage) => guidelines.cite(passage, words))
            .find(Boolean)
        : null;
    const found = draft({
      source: guideline ? "guideline" : "model",
      guideline: guideline ? { ...guideline, sentence: await masker.text(guideline.sentence) } : null,
      priority: item.priority,
      category: item.category,
      path: file?.path ?? null,
      line: anchor?.line ?? null,
      endLine: anchor?.endLine ?? null,
      side: anchor?.side ?? "new",
      placed: anchor?.sure ?? false,
      title: (await oneLine(item.title)).replace(/[.。]$/, ""),
      detail: (await masker.text(item.detail)).trim(),
      confidence: CONFIDENCE[item.certainty],
      otherPlaces: item.also
        .flatMap(placeOf)
        .filter((place) => place.path !== file?.path || place.line !== anchor?.line),
    });
    if (!file) {
      rejected.push({
        ...found,
        reason: `It names ${await oneLine(item.path)}, which is not a reviewed file of this change.`,
      });
    } else if (!anchor) {
      rejected.push({ ...found, reason: "The code that it quotes is not in the file." });
    } else if (words && !touches(file, anchor.side, anchor)) {
      rejected.push({ ...found, reason: "The change does not touch the line that breaks the guideline." });
    } else {
      // Models write "" where they mean null, and as a fix that would delete the line.
      const fixable = item.fix?.trim() && anchor.side === "new" && anchor.sure;
      const suggestion = fixable ? await checkedSuggestion(file, anchor, await masker.text(item.fix ?? "")) : null;
      claims.push({ draft: { ...found, suggestion }, file, check: namesToCheck(item) });
    }
  }
  return {
    summary: await oneLine(reply.summary),
    praise: (await oneLine(reply.praise ?? "")) || null,
    claims,
    rejected,
    malformed: reply.malformed,
  };
}
