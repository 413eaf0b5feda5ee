import type { PlumblineError } from "../core/error.ts";
import { atLeast, type Category, type Priority } from "../core/priority.ts";
import type { Place } from "../core/review.ts";
import type { Language } from "../syntax/language.ts";
import { languageOf } from "../syntax/languages.ts";
import type { Action } from "./action-schema.ts";
import type { Fault } from "./fault.ts";
import { languagesNamed } from "./languages.ts";
import { ruleFault } from "./rule-faults.ts";
import type { WrittenRule } from "./rule-schema.ts";
import type { Entry } from "./rules-file.ts";
import type { Scope } from "./scope.ts";
import type { Trigger } from "./trigger-schema.ts";
import { listOf, priorityOf } from "./vocabulary.ts";

/** A small change to one file. A null `before` adds the file, and a null `after` removes it. */
export interface Example {
  readonly path: string | null;
  readonly before: string | null;
  readonly after: string | null;
  /** Other paths that the same change touches. */
  readonly alongside: readonly string[];
}

/** A rule whose parts fit together, with its defaults filled in. checks/ compiles its patterns when a file needs them. */
export interface Rule {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly priority: Priority;
  readonly category: Category;
  readonly shadow: boolean;
  /** Has a `block` action. A shadow rule still blocks nothing. */
  readonly blocks: boolean;
  readonly suppressible: boolean;
  readonly builtIn: boolean;
  /** Empty for every file. */
  readonly scope: readonly string[];
  /** Those named, then the rest of their families. Empty for every file. */
  readonly languages: readonly Language[];
  /** By scope and languages together. The text tells the language of a script with no extension. */
  readonly covers: (path: string, text?: string) => boolean;
  /** Empty for a checklist rule. */
  readonly triggers: readonly Trigger[];
  readonly actions: readonly Action[];
  readonly examples: { readonly flagged: readonly Example[]; readonly allowed: readonly Example[] };
  readonly source: { readonly sentence: string; readonly path?: string; readonly line?: number } | null;
  readonly place: Place;
  readonly written: WrittenRule;
  /** The error, with file and line, for a fault whose keys start at this rule. */
  readonly error: (fault: Fault) => Promise<PlumblineError>;
}

function examplesOf(written: NonNullable<WrittenRule["examples"]>["flagged"] = []): Example[] {
  return written
    .map((each) => (typeof each === "string" ? { code: each } : each))
    .map(({ path = null, before = null, code, alongside = [] }) => {
      return { path, before, after: code ?? (before === null ? "" : null), alongside };
    });
}

export async function compileRule(
  { written, place, error }: Entry<WrittenRule>,
  scopeOf: (globs: readonly string[]) => Scope,
  builtIn: boolean,
): Promise<Rule> {
  const fault = ruleFault(written);
  if (fault) throw await error(fault);
  const { id, triggers = [], actions = [], examples, source = null } = written;
  const scope = listOf(written.scope);
  const languages = languagesNamed(listOf(written.languages));
  const scoped = scopeOf(scope);
  return {
    id,
    name: written.name?.trim() ?? id,
    description: written.description?.trim() ?? "",
    priority: priorityOf(written.priority ?? "P1"),
    category: written.category ?? "maintainability",
    shadow: written.mode === "shadow",
    blocks: actions.some(({ type }) => type === "block"),
    suppressible: written.suppressible ?? false,
    builtIn,
    scope,
    languages,
    covers:
      languages.length === 0
        ? scoped
        : (path, text) => scoped(path) && languages.includes(languageOf(path, text) as Language),
    triggers,
    actions,
    examples: { flagged: examplesOf(examples?.flagged), allowed: examplesOf(examples?.allowed) },
    source: typeof source === "string" ? { sentence: source } : source,
    place,
    written,
    error,
  };
}

/** Whether a rule's findings stop a change: through its `block` action, or its priority under `--fail-on`. */
export function canBlock({ blocks, shadow, priority }: Rule, failOn?: Priority | null): boolean {
  return !shadow && (blocks || (failOn ? atLeast(priority, failOn) : false));
}
