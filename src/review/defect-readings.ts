import { importCycles } from "../context/import-cycles.ts";
import { referencesBetween } from "../context/references.ts";
import { relatedCode } from "../context/related-code.ts";
import type { Snippet } from "../context/snippet.ts";
import type { FileChange, LineRange } from "../core/change.ts";
import { mergeRanges, touches } from "../core/lines.ts";
import { question } from "../core/question.ts";
import { parseSide } from "../syntax/parse.ts";
import { functionsOf } from "../syntax/symbols.ts";
import type { Assignment } from "./assignment.ts";
import { droppedUses } from "./dropped-uses.ts";
import { allowanceFor, EFFORTS } from "./effort.ts";
import { fitting } from "./fitting.ts";
import { layoutOf, type Piece, patchOf, piecesOf, printPiece, printSnippet } from "./listing.ts";
import { fileLister, purposeOf } from "./overview.ts";
import { pack } from "./packing.ts";
import { languageLine } from "./prompts/language.ts";
import { REVIEW_SYSTEM, SECOND_READING } from "./prompts/review.ts";
import { alreadyReported, filesOf, type Reading, section } from "./reading.ts";
import { reviewReply, reviewStatement } from "./replies.ts";

/** Even a one-line change deserves this many tokens of its callers and callees. */
const LEAST_RELATED = 600;

function isShown(snippet: Snippet, pieces: readonly Piece[]): boolean {
  const numbers = pieces
    .filter(({ file }) => file.path === snippet.path)
    .flatMap(({ rows }) => rows.filter((row) => row.sign !== "-").map((row) => row.line));
  return numbers.includes(snippet.line) && numbers.includes(snippet.endLine);
}

async function changedFunctions(file: FileChange): Promise<LineRange[]> {
  const source = await parseSide(file, "new");
  return mergeRanges(source ? functionsOf(source).filter((span) => touches(file, "new", span)) : []);
}

/** The requests that look for defects in `files`, which are in path order. */
export async function defectReadings(files: readonly FileChange[], assignment: Assignment): Promise<Reading[]> {
  const { subject, masker, skip, known, language } = assignment;
  const effort = EFFORTS[assignment.effort];
  const allowance = allowanceFor(effort, assignment.contextTokens);
  const changed = new Map(subject.change.files.map((file) => [file.path, file]));
  const read = new Set(files);
  const [related, cycles, links, dropped, purpose, pieces, otherFiles] = await Promise.all([
    allowance.related > 0 ? relatedCode(files, subject, { skip }) : [],
    importCycles(files, subject),
    referencesBetween(files),
    droppedUses(files),
    purposeOf(subject.change, assignment.context, masker, allowance.overview * 0.7),
    Promise.all(files.map((file) => piecesOf(file, allowance.listing, effort.margin))),
    fileLister(
      subject.change.files,
      assignment.files.filter((file) => !read.has(file)),
      allowance.overview * 0.3,
    ),
  ]);
  const functions = new Map(
    await Promise.all(files.map(async (file) => [file, await changedFunctions(file)] as const)),
  );
  const standing = [
    languageLine(language, "titles, details, summary and praise"),
    section("The author says", [purpose.stated].filter(Boolean)),
  ];

  return pack(pieces.flat(), allowance.listing, links).flatMap((batch) => {
    const own = filesOf(batch);
    const paths = new Set(own.map((file) => file.path));
    const listed = batch.reduce((sum, piece) => sum + piece.tokens, 0);
    const snippets = fitting(
      related.filter((snippet) => snippet.forPaths.some((path) => paths.has(path)) && !isShown(snippet, batch)),
      Math.min(allowance.related, Math.max(LEAST_RELATED, listed * effort.relatedShare)),
      printSnippet,
    );
    const reported = alreadyReported(known, own);
    const closed = cycles.filter((cycle) => paths.has(cycle.path)).map((cycle) => cycle.chain.join(" -> "));
    // What is the same for every request comes first, for the providers' prompt caches.
    const sections = [
      ...standing,
      section("Background", [`Today is ${assignment.today}.`, purpose.history].filter(Boolean)),
      section("Also changed, and not in this request", otherFiles(paths)),
      section("Related code after the change, for reference", snippets.map(printSnippet)),
      section("Import cycles that the change closes", closed),
      reported.text,
      section("Review this", batch.map(printPiece)),
    ];
    // The id leaves out line numbers, the date, commit messages and functions that the change does not touch. So a rebase
    // costs nothing, and a push costs only the requests whose patch, or whose related changed code, is new.
    // Whole files have no base to be moved to, so there any edit to related code is the author's, and counts.
    const relatedEdits = snippets.filter((snippet) => {
      const file = changed.get(snippet.path);
      return subject.change.base === null || (file !== undefined && touches(file, "new", snippet));
    });
    const key = [
      assignment.effort,
      standing,
      batch.map((piece) => patchOf(piece, functions.get(piece.file))),
      [...relatedEdits.map(({ text }) => text), ...dropped(own)],
      closed,
      reported.key,
    ];
    return ["", SECOND_READING].slice(0, effort.readings).map((focus) => {
      const prompt = [...sections, focus].filter(Boolean).join("\n\n");
      const wording = {
        purpose: "review",
        system: REVIEW_SYSTEM,
        prompt,
        memo: layoutOf(batch),
        accept: reviewStatement,
      };
      return {
        files: own,
        passages: [],
        statement: reviewStatement,
        question: question(wording, reviewReply, [key, focus]),
      };
    });
  });
}
