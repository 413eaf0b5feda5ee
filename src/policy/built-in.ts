import type { Place } from "../core/review.ts";
import generated from "./built-in.generated.json" with { type: "json" };
import type { WrittenRule } from "./rule-schema.ts";
import type { Entry } from "./rules-file.ts";
import type { Override, WrittenSettings } from "./settings.ts";
import { didYouMean } from "./spelling.ts";
import { listOf, priorityOf } from "./vocabulary.ts";
import { errorAt } from "./yaml-document.ts";

export const BUILT_IN_PREFIX = "builtin/";

interface BuiltIn {
  /** Null for a rule that is on by default. */
  readonly pack: string | null;
  readonly place: Place;
  readonly written: WrittenRule;
}

/** From the files under rules/, which were validated when this was generated. */
export const BUILT_IN = generated as unknown as readonly BuiltIn[];

function overridden(rule: WrittenRule, override: Exclude<Override, "off">): WrittenRule {
  if (override === "on") return rule;
  if (override === "shadow") return { ...rule, mode: "shadow" };
  const actions = rule.actions?.filter(({ type }) => type !== "block" || priorityOf(override) !== "info");
  return { ...rule, priority: override, actions };
}

/** The built-in rules that the settings leave on, as the settings alter them. */
export async function builtInEntries(layers: readonly Entry<WrittenSettings>[]): Promise<Entry<WrittenRule>[]> {
  const knownPacks = [...new Set(BUILT_IN.flatMap(({ pack }) => pack ?? []))];
  const knownIds = BUILT_IN.map(({ written }) => written.id);
  const packs = new Set<string | null>([null]);
  const overrides = new Map<string, Override>();
  for (const { written, error } of layers) {
    for (const [index, pack] of listOf(written.packs).entries()) {
      if (!knownPacks.includes(pack.toLowerCase())) {
        throw await error({
          keys: ["packs", index],
          cause: `unknown pack "${pack}"`,
          advice: didYouMean(pack, knownPacks),
        });
      }
      packs.add(pack.toLowerCase());
    }
    for (const [key, override] of Object.entries(written["built-in"] ?? {})) {
      const id = key.startsWith(BUILT_IN_PREFIX) ? key : BUILT_IN_PREFIX + key;
      if (!knownIds.includes(id)) {
        throw await error({
          keys: ["built-in", key],
          cause: `unknown built-in rule "${key}"`,
          advice: didYouMean(id, knownIds),
        });
      }
      overrides.set(id, override);
    }
  }
  return BUILT_IN.flatMap(({ pack, place, written }): Entry<WrittenRule>[] => {
    const override = overrides.get(written.id) ?? (packs.has(pack) ? "on" : "off");
    if (override === "off") return [];
    const error: Entry<WrittenRule>["error"] = async ({ cause, advice }) =>
      errorAt(place.path, place.line, cause, advice);
    return [{ written: overridden(written, override), place, error }];
  });
}
