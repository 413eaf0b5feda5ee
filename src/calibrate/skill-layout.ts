import { digest } from "../core/digest.ts";
import { CATEGORIES, PRIORITIES } from "../core/priority.ts";
import type { Policy } from "../policy/policy.ts";
import type { Rule } from "../policy/rule.ts";

/** A file in references/, which an agent reads when the change touches a path that one of its rules covers. */
export interface Reference {
  readonly path: string;
  /** Which files call for it, in words. */
  readonly when: string;
  readonly rules: readonly Rule[];
}

export interface Layout {
  /** Those in SKILL.md. */
  readonly frequent: readonly Rule[];
  readonly references: readonly Reference[];
}

/** A rule and a reference take a line each, so these two keep SKILL.md under 200 lines. */
const MOST_FREQUENT = 60;
const MOST_REFERENCES = 25;
/** Of the rules' texts in SKILL.md, which an agent holds for the whole review. */
const MOST_CHARACTERS = 11_000;

/** Has no glob that ties it to a folder or a file's name. */
function isBroad({ scope }: Rule): boolean {
  const plain = scope.filter((glob) => !glob.startsWith("!"));
  return plain.length === 0 || plain.some((glob) => /^(\*\*\/)?\*+(\.[\w{},]+)?$/.test(glob));
}

function byWeight(a: Rule, b: Rule): number {
  return (
    Number(b.blocks) - Number(a.blocks) ||
    PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) ||
    CATEGORIES.indexOf(a.category) - CATEGORIES.indexOf(b.category)
  );
}

function lengthOf({ id, name, description, actions, scope }: Rule): number {
  return JSON.stringify([id, name, description, scope, actions]).length;
}

/** Which files a rule covers, in words. Empty for all. */
export function reachOf({ scope, languages }: { scope: readonly string[]; languages: readonly string[] }): string {
  const globs = scope.map((glob) => `\`${glob}\``).join(", ");
  return [globs, languages.length > 0 ? `${languages.join(", ")} files` : ""].filter(Boolean).join(", only ");
}

function referencesFor(rules: readonly Rule[]): Reference[] {
  const groups = Map.groupBy(rules, ({ scope, languages }) =>
    reachOf({ scope, languages: languages.map(({ name }) => name) }),
  );
  const all = [...groups].map(([reach, some]): Reference => {
    const words = reach.toLowerCase().match(/[a-z0-9]+/g) ?? ["any", "file"];
    const name = `${words.join("-").slice(0, 40)}-${digest(reach, 6)}`.replace(/^-|-(?=-)/g, "");
    return { path: `references/${name}.md`, when: reach || "any file", rules: some };
  });
  const rest = all.slice(MOST_REFERENCES).flatMap((reference) => reference.rules);
  const others = { path: "references/other-paths.md", when: "other paths, when the script lists it", rules: rest };
  return [...all.slice(0, MOST_REFERENCES), ...(rest.length > 0 ? [others] : [])];
}

/**
 * A rule is frequent if it is P0, blocks, or applies all over the repository. Only the policy decides this, so that a
 * skill does not go stale when files are added. Shadow rules are on trial, and left out.
 */
export function layoutOf(policy: Policy): Layout {
  const rules = policy.rules.filter(({ shadow }) => !shadow).toSorted(byWeight);
  const frequent = new Set<Rule>();
  let room = MOST_CHARACTERS;
  for (const rule of rules) {
    const often = rule.priority !== "info" && (rule.blocks || rule.priority === "P0" || isBroad(rule));
    if (!often || frequent.size === MOST_FREQUENT || lengthOf(rule) > room) continue;
    frequent.add(rule);
    room -= lengthOf(rule);
  }
  return { frequent: [...frequent], references: referencesFor(rules.filter((rule) => !frequent.has(rule))) };
}
