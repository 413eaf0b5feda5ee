import type { FileChange } from "../core/change.ts";
import { question } from "../core/question.ts";
import type { Passage } from "../policy/guidelines.ts";
import type { Assignment } from "./assignment.ts";
import { guidelineAllowance } from "./effort.ts";
import { additionsOf, layoutOf, patchOf, printPiece } from "./listing.ts";
import { pack } from "./packing.ts";
import { GUIDELINES_SYSTEM } from "./prompts/guidelines.ts";
import { languageLine } from "./prompts/language.ts";
import { alreadyReported, filesOf, type Reading, section } from "./reading.ts";
import { guidelinesReply, guidelinesStatement } from "./replies.ts";

const TOO_LONG = "The guidelines are too long for one request, so only those closest to the changed code were checked.";

function printPassages(passages: readonly Passage[]): string[] {
  const headingOf = (passage: Passage | undefined): string =>
    [passage?.scope && `only for ${passage.scope}`, passage?.heading].filter(Boolean).join(": ");
  return passages.map((passage, index) =>
    headingOf(passage) === headingOf(passages[index - 1]) ? passage.text : `[${headingOf(passage)}]\n${passage.text}`,
  );
}

/**
 * The requests that hold `files` to the team's written guidelines. They are apart from the search for defects because
 * guidelines are often longer than the diff: a few large requests with little context repeat them least.
 */
export async function guidelineReadings(
  files: readonly FileChange[],
  assignment: Assignment,
): Promise<{ readings: Reading[]; notices: string[] }> {
  const { guidelines, masker, known, language } = assignment;
  const allowance = guidelineAllowance(assignment.contextTokens);
  const governed = files.filter((file) => guidelines.passagesFor([file], Number.POSITIVE_INFINITY).passages.length > 0);
  const readings: Reading[] = [];
  const notices = new Set<string>();
  for (const batch of pack(
    governed.flatMap((file) => additionsOf(file, allowance.listing)),
    allowance.listing,
  )) {
    const own = filesOf(batch);
    const { passages, omitted } = guidelines.passagesFor(own, allowance.guidelines);
    if (omitted > 0) notices.add(TOO_LONG);
    const standing = [
      languageLine(language, "titles"),
      await masker.text(section("Team guidelines", printPassages(passages))),
    ];
    const reported = alreadyReported(known, own);
    const prompt = [...standing, reported.text, section("Check this", batch.map(printPiece))]
      .filter(Boolean)
      .join("\n\n");
    const wording = {
      purpose: "guidelines",
      system: GUIDELINES_SYSTEM,
      prompt,
      memo: layoutOf(batch),
      accept: guidelinesStatement,
    };
    const key = [standing, batch.map((piece) => patchOf(piece)), reported.key];
    readings.push({
      files: own,
      passages,
      statement: guidelinesStatement,
      question: question(wording, guidelinesReply, key),
    });
  }
  return { readings, notices: [...notices] };
}
