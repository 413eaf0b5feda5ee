import { replacementOf } from "../report/findings.ts";
import { pathsOf, type Target } from "./target.ts";

/** Targets that one patch is made for. */
export interface Batch {
  readonly targets: readonly Target[];
  /** The rule says what to write, so no fixer is needed. */
  readonly suggested: boolean;
}

/** Each batch costs a copy of the repository and a run of the fixer, so more groups than this share batches. */
export const MOST_BATCHES = 16;

/** A model's suggestion is only a hint for the fixer; a rule's was written by the team. */
export function isSuggested({ finding, conversation }: Target): boolean {
  return finding?.source === "rule" && replacementOf(finding) !== null && conversation === "";
}

/** Targets that share a file go together, so that the batches can be worked on side by side. */
export function batchesOf(targets: readonly Target[]): Batch[] {
  const suggested = Map.groupBy(targets.filter(isSuggested), ({ finding, path }) => `${finding?.rule}\0${path}`);
  let groups: { paths: Set<string>; targets: Target[] }[] = [];
  for (const target of targets.filter((each) => !isSuggested(each))) {
    const paths = pathsOf(target);
    const joined = groups.filter((group) => paths.some((path) => group.paths.has(path)));
    groups = [
      ...groups.filter((group) => !joined.includes(group)),
      {
        paths: new Set([...joined.flatMap((group) => [...group.paths]), ...paths]),
        targets: [...joined.flatMap((group) => group.targets), target],
      },
    ];
  }
  const shares = Array.from({ length: Math.min(groups.length, MOST_BATCHES) }, (_, share) =>
    groups.filter((_, index) => index % MOST_BATCHES === share).flatMap((group) => group.targets),
  );
  return [
    ...[...suggested.values()].map((each) => ({ targets: each, suggested: true })),
    ...shares.map((each) => ({ targets: each, suggested: false })),
  ];
}
