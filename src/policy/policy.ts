import { BUILT_IN_PREFIX, builtInEntries } from "./built-in.ts";
import { compileRule, type Rule } from "./rule.ts";
import { type RulesFiles, readRulesFiles } from "./rules-file.ts";
import { type Scope, scopeOf, sharedScopes } from "./scope.ts";
import { mergeSettings, type Settings } from "./settings.ts";

export const RULES_FILE = ".review-rules.yaml";

/** `.yml` and any letter case count too. */
export function isRulesFile(path: string): boolean {
  return /^\.review-rules\.ya?ml$/i.test(path);
}

export interface Policy {
  readonly settings: Settings;
  /** The team's rules in the order written, then the built-in rules that are on. */
  readonly rules: readonly Rule[];
  /** The paths that it was read from, the first file first: from the repository's root if they are inside it. */
  readonly files: readonly string[];
  /** False when --rules named the file. */
  readonly fromRepository: boolean;
  readonly excluded: Scope;
  /** What the user should know of how it was found. */
  readonly notices: readonly string[];
}

export const NO_FILES: RulesFiles = { paths: [], settings: [], rules: [] };

export async function compilePolicy(files: RulesFiles): Promise<Policy> {
  const scopes = sharedScopes();
  const rules = new Map<string, Rule>();
  for (const entry of files.rules) {
    const { id } = entry.written;
    const first = rules.get(id)?.place;
    if (first) {
      const cause = `duplicate rule id "${id}", first used at ${first.path}:${first.line}`;
      throw await entry.error({ keys: ["id"], cause, advice: "Give each rule its own id." });
    }
    if (id.startsWith(BUILT_IN_PREFIX)) {
      const advice = "Choose another id. To alter a built-in rule, use the `built-in` setting.";
      throw await entry.error({ keys: ["id"], cause: `ids that start with ${BUILT_IN_PREFIX} are reserved`, advice });
    }
    rules.set(id, await compileRule(entry, scopes, false));
  }
  for (const entry of await builtInEntries(files.settings)) {
    rules.set(entry.written.id, await compileRule(entry, scopes, true));
  }
  const settings = mergeSettings(files.settings.map(({ written }) => written));
  const excluded = settings.exclude.length > 0 ? scopeOf(settings.exclude) : (): boolean => false;
  return { settings, rules: [...rules.values()], files: files.paths, fromRepository: true, excluded, notices: [] };
}

/** The policy of a rules file that is held in memory, with the files that it includes by path. */
export async function policyFromText(
  text: string,
  { path = RULES_FILE, included = new Map() }: { path?: string; included?: ReadonlyMap<string, string> } = {},
): Promise<Policy> {
  return compilePolicy(await readRulesFiles({ path, text }, async (each) => included.get(each) ?? null));
}
