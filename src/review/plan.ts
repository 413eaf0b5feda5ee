import { importCycles } from "../context/import-cycles.ts";
import { outlineOf } from "../context/outline.ts";
import { referencesBetween } from "../context/references.ts";
import { relatedCode } from "../context/related-code.ts";
import type { Snippet } from "../context/snippet.ts";
import type { FileChange } from "../core/change.ts";
import { touches } from "../core/lines.ts";
import { type Question, question } from "../core/question.ts";
import { estimateTokens } from "../core/tokens.ts";
import type { Passage } from "../policy/guidelines.ts";
import type { Assignment } from "./assignment.ts";
import { allowanceFor, EFFORTS } from "./effort.ts";
import { fitting } from "./fitting.ts";
import { layoutOf, type Piece, patchOf, piecesOf, printPath, printPiece, printSnippet } from "./listing.ts";
import { fileLister, purposeOf } from "./overview.ts";
import { pack } from "./packing.ts";
import { languageLine } from "./prompts/language.ts";
import { lenientReviewReply, REVIEW_SYSTEM, reviewReply, SECOND_READING } from "./prompts/review.ts";

/** One request of the first round, with what is needed to ground its answer. */
export interface Reading {
  readonly question: Question;
  readonly files: readonly FileChange[];
  readonly passages: readonly Passage[];
}

export interface Plan {
  readonly readings: readonly Reading[];
  /** Files that the token budget leaves unread, in whole or in part. */
  readonly cut: readonly FileChange[];
  readonly notices: readonly string[];
}

/** Even a one-line change deserves this many tokens of its callers and callees. */
const LEAST_RELATED = 900;
const MOST_KNOWN_FINDINGS = 30;

function section(title: string, lines: readonly string[]): string {
  return lines.length > 0 ? `## ${title}\n${lines.join("\n")}` : "";
}

function printPassages(passages: readonly Passage[]): string[] {
  const headingOf = (passage: Passage | undefined): string =>
    [passage?.scope && `only for ${passage.scope}`, passage?.heading].filter(Boolean).join(": ");
  return passages.map((passage, index) =>
    headingOf(passage) === headingOf(passages[index - 1]) ? passage.text : `[${headingOf(passage)}]\n${passage.text}`,
  );
}

function isShown(snippet: Snippet, pieces: readonly Piece[]): boolean {
  const numbers = pieces
    .filter(({ file }) => file.path === snippet.path)
    .flatMap(({ rows }) => rows.filter((row) => row.sign !== "-").map((row) => row.line));
  return numbers.includes(snippet.line) && numbers.includes(snippet.endLine);
}

/**
 * The files that the budget can hold, judged by their edits alone, so that the rest are never parsed.
 * The riskiest is always taken, since a part of it is better than none.
 */
function affordable(files: readonly FileChange[], maxTokens: number): FileChange[] {
  const editsOf = ({ status, edits }: FileChange): string =>
    status === "removed" ? "" : edits.flatMap((edit) => [...edit.added, ...edit.removed]).join("\n");
  return [...new Set([...files.slice(0, 1), ...fitting(files, maxTokens, editsOf)])];
}

export async function planReadings(assignment: Assignment): Promise<Plan> {
  const { subject, masker, skip, guidelines, known, language } = assignment;
  const effort = EFFORTS[assignment.effort];
  const allowance = allowanceFor(effort, assignment.contextTokens);
  const files = affordable(assignment.files, assignment.maxTokens);
  const rank = new Map(files.map((file, index) => [file, index]));
  const changed = new Map(subject.change.files.map((file) => [file.path, file]));
  const inPathOrder = files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));

  const [related, cycles, links, purpose, pieces, outlines] = await Promise.all([
    allowance.related > 0 ? relatedCode(inPathOrder, subject, { skip }) : [],
    importCycles(inPathOrder, subject),
    referencesBetween(inPathOrder),
    purposeOf(subject.change, assignment.context, masker, allowance.overview * 0.7),
    Promise.all(inPathOrder.map((file) => piecesOf(file, allowance.listing, effort.margin))),
    Promise.all(files.map(async (file) => [file.path, await outlineOf(file)] as const)),
  ]);
  const otherFiles = fileLister(subject.change.files, new Map(outlines), allowance.overview * 0.3);
  const notices = new Set<string>();

  async function readingsOf(batch: readonly Piece[]): Promise<Reading[]> {
    const own = [...new Set(batch.map((piece) => piece.file))];
    const paths = new Set(own.map((file) => file.path));
    const { passages, omitted } = guidelines.passagesFor(own, allowance.guidelines);
    if (omitted > 0)
      notices.add(
        "The guidelines are too long for one request, so only those closest to the changed code were checked.",
      );
    const listed = batch.reduce((sum, piece) => sum + piece.tokens, 0);
    const snippets = fitting(
      related.filter((snippet) => snippet.forPaths.some((path) => paths.has(path)) && !isShown(snippet, batch)),
      Math.min(allowance.related, Math.max(LEAST_RELATED, listed * effort.relatedShare)),
      printSnippet,
    );
    const reported = known.filter((draft) => paths.has(draft.path ?? "")).slice(0, MOST_KNOWN_FINDINGS);
    const closed = cycles.filter((cycle) => paths.has(cycle.path)).map((cycle) => cycle.chain.join(" -> "));
    // What is the same for every request comes first, for the providers' prompt caches.
    const standing = [
      languageLine(language, "title, detail, summary and praise"),
      await masker.text(section("Team guidelines", printPassages(passages))),
      section("The author says", [purpose.stated].filter(Boolean)),
    ];
    const prompt = [
      ...standing,
      section("Background", [`Today is ${assignment.today}.`, purpose.history].filter(Boolean)),
      section("Also changed, and not in this request", otherFiles(paths)),
      section("Related code after the change, for reference", snippets.map(printSnippet)),
      section("Import cycles that the change closes", closed),
      section(
        "Already reported; do not repeat",
        reported.map((draft) => `${printPath(draft.path ?? "")}:${draft.line ?? ""} ${JSON.stringify(draft.title)}`),
      ),
      section("Review this", batch.map(printPiece)),
    ];
    // The id leaves out line numbers, the date, commit messages and code that the change does not touch. So a rebase
    // costs nothing, and a push costs only the requests whose patch, or whose related changed code, is new.
    const relatedEdits = snippets.filter((snippet) => {
      const file = changed.get(snippet.path);
      return file !== undefined && touches(file, "new", snippet);
    });
    const key = [
      assignment.effort,
      standing,
      batch.map(patchOf),
      relatedEdits.map(({ text }) => text),
      closed,
      reported.map(({ title }) => title),
    ];
    return ["", SECOND_READING].slice(0, effort.readings).map((focus) => ({
      files: own,
      passages,
      question: question(
        {
          purpose: "review",
          system: REVIEW_SYSTEM,
          prompt: [...prompt, focus].filter(Boolean).join("\n\n"),
          memo: layoutOf(batch),
          accept: lenientReviewReply,
        },
        reviewReply,
        [key, focus],
      ),
    }));
  }

  const riskOf = (batch: readonly Piece[]): number => Math.min(...batch.map((piece) => rank.get(piece.file) ?? 0));
  const batches = pack(pieces.flat(), allowance.listing, links).sort((a, b) => riskOf(a) - riskOf(b));
  const readings: Reading[] = [];
  const cut = new Set(assignment.files.filter((file) => !rank.has(file)));
  let left = assignment.maxTokens;
  for (const batch of batches) {
    const wanted = left > 0 ? await readingsOf(batch) : [];
    for (const { question } of wanted) left -= estimateTokens(question.system + question.prompt);
    if (wanted.length > 0 && left >= 0) readings.push(...wanted);
    else for (const piece of batch) cut.add(piece.file);
  }
  return { readings, cut: [...cut], notices: [...notices] };
}
