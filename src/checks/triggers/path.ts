import type { FileChange } from "../../core/change.ts";
import type { Rule } from "../../policy/rule.ts";
import { scopeOf } from "../../policy/scope.ts";
import type { TriggerOf } from "../../policy/trigger-schema.ts";
import { listOf } from "../../policy/vocabulary.ts";
import { type Detector, match } from "../match.ts";

type Event = readonly ["added" | "changed" | "removed", string];

/** A rename removes one path and adds another. */
function eventsOf({ status, path, oldPath, edits }: FileChange): Event[] {
  if (status !== "renamed") return [[status === "modified" ? "changed" : status, path]];
  const edited: Event[] = edits.length > 0 ? [["changed", path]] : [];
  return [["added", path], ["removed", oldPath ?? path], ...edited];
}

export function pathDetector(trigger: TriggerOf<"path">, rule: Rule): Detector {
  const named = scopeOf(listOf(trigger.pattern));
  const [wanted, without] = [listOf(trigger.on), listOf(trigger.without)];
  const isCompanion = scopeOf(without);
  const companions = new WeakMap<readonly FileChange[], FileChange | undefined>();

  function eventOf(file: FileChange): Event | undefined {
    return eventsOf(file).find(
      ([event, path]) => (wanted.length === 0 || wanted.includes(event)) && named(path) && rule.covers(path, file.text),
    );
  }

  function companionIn(change: readonly FileChange[]): FileChange | undefined {
    if (without.length === 0) return undefined;
    return companions.getOrInsertComputed(change, () => change.find((file) => isCompanion(file.path)));
  }

  return {
    mayMatch: (file) => eventOf(file) !== undefined,
    find(file, change) {
      const event = eventOf(file);
      if (!event || companionIn(change)) return [];
      const lack = without.length > 0 ? `, with no change to ${without.map((glob) => `\`${glob}\``).join(" or ")}` : "";
      return [match({ file, range: null, remark: `\`${event[1]}\` is ${event[0]}${lack}.` })];
    },
    miss(file, change) {
      if (eventOf(file)) return `the change also touches ${companionIn(change)?.path}`;
      return named(file.path)
        ? `the file is ${file.status}, not ${wanted.join(" or ")}`
        : "its path pattern does not match";
    },
  };
}
