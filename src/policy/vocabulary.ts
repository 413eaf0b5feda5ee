import * as z from "zod";
import { PRIORITIES, type Priority } from "../core/priority.ts";

const LEVELS: Readonly<Record<string, Priority>> = { L0: "P0", L1: "P1", L2: "info" };
export const PRIORITY_NAMES = [...PRIORITIES, "L0", "L1", "L2"] as const;

export function priorityOf(name: (typeof PRIORITY_NAMES)[number]): Priority {
  return LEVELS[name] ?? (name as Priority);
}

/** One of `words`, in any letter case. */
export function word<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const spellings = new Map<string, Word>(words.map((each) => [each.toLowerCase(), each]));
  const respell = (value: unknown): unknown => spellings.get(String(value).toLowerCase()) ?? value;
  return z.preprocess(respell, z.enum(words as readonly [Word, ...Word[]]));
}

/** A list, which may be written as its only item. Read it with `listOf`. */
export function oneOrMore<Item>(item: z.ZodType<Item>): z.ZodType<Item | Item[]> {
  return z.union([item, z.array(item)]);
}

export function listOf<Item>(value: Item | readonly Item[] | undefined): readonly Item[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value as Item];
}

export const text = z.string().regex(/\S/, "must not be empty");
export const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "must be made of letters, digits and _");

const glob = z
  .string()
  .max(500)
  .regex(/[^\s!]/, 'must not be empty; put a glob that starts with ! or * in quotes, as in "!**/*.test.ts"')
  .regex(/^(?![^{]*,\s*[*!])(?![^{]*, )/, 'holds several globs; write them as a list, as in ["src", "lib"]')
  .regex(/^(?!.*\\[\w*])/, "has a backslash; separate folders with /");
export const globs = oneOrMore(glob);
