import { oneLine } from "../report/findings.ts";
import { shortened } from "../report/sanitise.ts";

/** One thing that a commit fixes. `key` is the id of the comment that is owed a reply, if there is one. */
export interface FixedItem {
  readonly key: string | null;
  readonly place: string | null;
  readonly summary: string;
}

export interface CommitFacts {
  readonly id: string;
  readonly tree: string;
  readonly parent: string;
  readonly message: string;
}

const ROUND = /^Plumbline-Round: (\d{1,4}) (\w+) (\w+)$/m;
const FIXED = /^Plumbline-Fixed: (\S+)(?: (.*))?$/gm;
const DIGITS = 12;

/** Forges act on a commit's text: they close issues, notify people and skip CI. */
function inert(text: string): string {
  return oneLine(text)
    .replace(/[\p{Cc}\p{Cf}]/gu, "")
    .replace(/([#!])(?=\d)|(@)(?=\w)|(:)(?=\/\/)|\b(GH-)(?=\d)/gi, "$& ")
    .replace(/\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi, "($1)");
}

/** The trailers are a stored format: a later run reads the round count, and the replies that are owed, from them. */
export function commitMessage(
  items: readonly FixedItem[],
  facts: Pick<CommitFacts, "tree" | "parent"> & {
    readonly subject: string;
    readonly rounds: number;
    readonly checks: string;
  },
): string {
  return [
    facts.subject,
    "",
    ...items.map(({ place, summary }) => `- ${inert(place === null ? summary : `${place}: ${summary}`)}`),
    "",
    inert(facts.checks),
    "",
    ...items.flatMap(({ key, summary }) =>
      key === null ? [] : `Plumbline-Fixed: ${key} ${shortened(inert(summary), 300)}`,
    ),
    `Plumbline-Round: ${facts.rounds} ${facts.parent.slice(0, DIGITS)} ${facts.tree.slice(0, DIGITS)}`,
    "",
  ].join("\n");
}

/** The rounds used up to this commit. 0 for a person's, and for one of ours that a person has amended or rebased. */
export function roundsAt({ message, parent, tree }: CommitFacts): number {
  const [, rounds, onto, files] = ROUND.exec(message) ?? [];
  return onto === parent.slice(0, DIGITS) && files === tree.slice(0, DIGITS) ? Number(rounds) : 0;
}

/** By thread key, what a commit says that it fixes. */
export function fixesIn({ message }: CommitFacts): Map<string, string> {
  return new Map([...message.matchAll(FIXED)].map(([, key = "", summary = ""]) => [key, summary]));
}
