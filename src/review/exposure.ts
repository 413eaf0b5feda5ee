import type { FileChange } from "../core/change.ts";
import type { Outcome } from "../core/outcome.ts";
import type { Steps } from "../core/question.ts";
import { loadGuidelines } from "../policy/guidelines.ts";
import { type Observations, observe } from "./observations.ts";
import type { Job, Reader } from "./pipeline.ts";
import { riskiestFirst } from "./risk.ts";
import { keptByPath } from "./selection.ts";

/** The rest of the token budget is for replies, verification and rules' questions. */
const FIRST_ROUND_SHARE = 0.75;

/** Chooses and masks what the model may see of a change, and has it read. */
export async function* readChange(
  job: Job,
  reader: Reader,
  modelFiles: readonly FileChange[],
  checked: Outcome,
): Steps<Observations> {
  const { subject, policy, masker } = job;
  const ranked = riskiestFirst(modelFiles.filter((file) => file.edits.length > 0));
  const files = await Promise.all(ranked.slice(0, job.maxFiles).map((file) => masker.file(file)));
  const masked = new Map(files.map((file) => [file.path, file]));
  const allowed = new Set(modelFiles);
  const barred = new Set(subject.change.files.filter((file) => !allowed.has(file)).map((file) => file.path));
  const guidelines = await loadGuidelines(subject.policySource, policy.settings, files, policy.files);

  const observed = yield* observe({
    ...job,
    files,
    guidelines,
    subject: {
      ...subject,
      // Files that are not read keep their place in the list of changed files, without their text.
      change: {
        ...subject.change,
        files: subject.change.files.map((file) => masked.get(file.path) ?? withoutText(file)),
      },
      before: subject.before && masker.snapshot(subject.before),
      after: subject.after && masker.snapshot(subject.after),
    },
    skip: (path) => barred.has(path) || policy.excluded(path) || keptByPath(path) !== null,
    known: checked.drafts.filter((draft) => !draft.shadow),
    contextTokens: reader.contextTokens,
    maxTokens: job.maxTokens * FIRST_ROUND_SHARE,
  });

  const overLimit = ranked
    .slice(job.maxFiles)
    .map((file) => [file.path, `The limit is ${job.maxFiles} files (raise --max-files).`] as const);
  const edited = subject.guarded
    ? subject.change.files.filter((file) => guidelines.paths.includes(file.oldPath ?? file.path))
    : [];
  return {
    ...observed,
    unread: new Map([...observed.unread, ...overLimit]),
    notices: [
      ...guidelines.notices,
      ...(observed.notices ?? []),
      ...edited.map((file) => `This change edits ${file.path}. The review follows the base's version.`),
    ],
  };
}

function withoutText(file: FileChange): FileChange {
  const blank = (lines: readonly string[]): string[] => lines.map(() => "");
  return {
    ...file,
    text: "",
    known: [],
    edits: file.edits.map((edit) => ({ ...edit, added: blank(edit.added), removed: blank(edit.removed) })),
  };
}
