import { posix } from "node:path";
import { matchRules } from "../../checks/matching.ts";
import { createMasker } from "../../checks/secrets/masker.ts";
import { sideLines } from "../../checks/side-text.ts";
import { digest } from "../../core/digest.ts";
import { countsOf } from "../../core/lists.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import type { Rule } from "../../policy/rule.ts";
import { keptByPath, keptFromModel } from "../../review/selection.ts";
import type { Bench } from "../trial.ts";

const FOLDERS_SHOWN = 60;
const FOLDER_DEPTH = 3;
const FILES_TRIED = 150;
const MATCHES_SHOWN = 6;
const LONGEST_LINE = 160;

/** The repository that rules are written for. */
export interface Project {
  readonly snapshot: Snapshot;
  /** The files that a model may know of. */
  readonly paths: readonly string[];
}

export async function projectOf(snapshot: Snapshot, { policy }: Bench): Promise<Project> {
  return { snapshot, paths: (await snapshot.list()).filter((path) => !keptByPath(path) && !policy.excluded(path)) };
}

function commonest(items: readonly string[], limit: number): string[] {
  return [...countsOf(items)]
    .sort((a, b) => b[1] - a[1])
    .slice(0, limit)
    .map(([item]) => item);
}

/** The largest folders with their kinds of file, so that scopes name what exists. */
export function layoutOf({ paths }: Project): string {
  const folderOf = (path: string, depth: number): string =>
    `${path.split("/").slice(0, -1).slice(0, depth).join("/")}/`;
  const depths = Array.from({ length: FOLDER_DEPTH }, (_, index) => index + 1);
  const folders = paths.flatMap((path) => [...new Set(depths.map((depth) => folderOf(path, depth)))]);
  const suffixOf = (path: string): string =>
    /(?:[._](?:test|spec)|Test)?\.\w+$/.exec(path)?.[0].replace(/^/, "*") ?? posix.basename(path);
  return commonest(folders, FOLDERS_SHOWN)
    .sort()
    .map((folder) => {
      const inside = paths.filter((path) => (folder === "/" ? !path.includes("/") : path.startsWith(folder)));
      return `${folder} ${commonest(inside.map(suffixOf), 4).join(" ")}`;
    })
    .join("\n");
}

/** Lines of existing code that a rule's triggers match, masked. Most existing code complies, so they show its noise. */
export async function existingMatches(rule: Rule, project: Project, bench: Bench): Promise<string[]> {
  const sample = project.paths
    .filter((path) => rule.covers(path))
    .map((path) => [digest(path, 8), path] as const)
    .sort()
    .slice(0, FILES_TRIED)
    .map(([, path]) => path);
  const files = [...(await project.snapshot.read(sample))]
    .map(([path, text]) => bench.compare(path, null, text))
    .filter((file) => !keptFromModel(file, { excluded: bench.policy.excluded, guarded: false }));
  const { hits } = await matchRules([rule], files);
  const byFile = new Map(hits.map(({ match }) => [match.file, match.range]));
  const masker = createMasker(null, bench.env);
  const shown: string[] = [];
  for (const [file, range] of [...byFile].slice(0, MATCHES_SHOWN)) {
    if (!file || !range) continue;
    const text = sideLines(await masker.file(file), "new")[range.line - 1] ?? "";
    shown.push(`${file.path}: ${text.trim().slice(0, LONGEST_LINE)}`);
  }
  return shown;
}
