import { posix } from "node:path";
import type { Draft } from "../core/outcome.ts";
import { bySeriousness } from "../core/priority.ts";
import { question, type Steps } from "../core/question.ts";
import type { Place } from "../core/review.ts";
import type { Account, Claim } from "./claims.ts";
import { fitting } from "./fitting.ts";
import { printPath } from "./listing.ts";
import { MERGE_SYSTEM, mergeReply } from "./prompts/merge.ts";

export interface Synthesis {
  readonly summary: string;
  /** Claims with one root cause, the best placed first. */
  readonly same: readonly (readonly Claim[])[];
  /** Says so if findings that may repeat one another were not compared. */
  readonly gaps?: readonly string[];
}

/** Has findings of different requests compared, since no one request saw them all. Without an answer, they stay apart. */
export async function* synthesise(accounts: readonly Account[], maxTokens: number): Steps<Synthesis> {
  const summaries = [...new Set(accounts.map((account) => account.summary).filter(Boolean))];
  const apart = { summary: summaries.slice(0, 3).join(" "), same: [] };
  const overlapping = accounts.filter((account) => account.claims.length > 0).length > 1;
  if (!overlapping && summaries.length <= 3) return apart;

  const claims = accounts.flatMap((account) => account.claims).sort((a, b) => bySeriousness(a.draft, b.draft));
  const lines = claims.map(
    ({ draft }, index) =>
      `${index + 1}. ${printPath(posix.basename(draft.path ?? ""))} ${JSON.stringify(`${draft.title}. ${draft.detail}`)}`,
  );
  const prompt = [
    "## Summaries",
    ...fitting(
      summaries.map((text) => JSON.stringify(text)),
      maxTokens / 4,
    ),
    "## Findings",
    ...fitting(lines, maxTokens),
  ].join("\n");
  const [answer] = yield [question({ purpose: "merge", system: MERGE_SYSTEM, prompt }, mergeReply)];
  if (!answer?.ok) {
    return overlapping ? { ...apart, gaps: [`Findings were not checked for repeats. ${answer?.reason ?? ""}`] } : apart;
  }
  const { summary, same } = mergeReply.parse(answer.value);
  return {
    summary: summary || apart.summary,
    same: same.map((group) => group.flatMap((number) => claims[number - 1] ?? [])),
  };
}

function placesOf({ path, line, side, otherPlaces }: Draft): Place[] {
  return [...(path !== null && line !== null && side === "new" ? [{ path, line }] : []), ...otherPlaces];
}

/** Folds each group of drafts into its most serious one, which lists the others' places. */
function folded(drafts: readonly Draft[], groups: readonly (readonly Draft[])[]): Draft[] {
  const merged = new Map(drafts.map((draft) => [draft, draft]));
  const used = new Set<Draft>();
  for (const group of groups) {
    const [first, ...others] = [...new Set(group)]
      .filter((draft) => !used.has(draft))
      .sort((a, b) => bySeriousness(a, b));
    if (!first) continue;
    for (const draft of [first, ...others]) used.add(draft);
    for (const draft of others) merged.delete(draft);
    const places = new Map([first, ...others].flatMap(placesOf).map((place) => [`${place.path}:${place.line}`, place]));
    if (first.side === "new") places.delete(`${first.path}:${first.line}`);
    merged.set(first, { ...first, otherPlaces: [...places.values()] });
  }
  return [...merged.values()];
}

/** Folds the groups that the model found, and then drafts that say the same of one guideline or of one line. */
export function mergeDrafts(drafts: readonly Draft[], groups: readonly (readonly Draft[])[]): Draft[] {
  const distinct = folded(drafts, groups);
  const sayings = Map.groupBy(distinct, ({ guideline, title, path, side, line }) =>
    JSON.stringify([title, guideline?.sentence ?? [path, side, line]]),
  );
  return folded(distinct, [...sayings.values()]);
}
