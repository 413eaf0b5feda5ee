import { InvalidArgumentError } from "commander";

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** Node's timers overflow a little above this. */
const LONGEST_MS = 24 * 86_400_000;

/** Milliseconds, from `500ms`, `90s`, `15m`, `3h` or `1d`. A bare number is seconds. */
export function duration(text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)?$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
  if (ms > 0 && ms <= LONGEST_MS) return ms;
  throw new InvalidArgumentError("Give a time such as 90s, 15m or 3h, of at most 24d.");
}

/** A whole number above zero. `200k` and `2m` are thousands and millions. */
export function count(text: string): number {
  const [, digits, unit] = /^(\d+)([km])?$/.exec(text.trim().toLowerCase()) ?? [];
  const value = Number(digits) * (unit === "m" ? 1e6 : unit === "k" ? 1e3 : 1);
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new InvalidArgumentError("Give a whole number above 0.");
}

/** Accepts one of `choices`, in any letter case. */
export function oneOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
    if (choice) return choice;
    throw new InvalidArgumentError(`Give one of ${choices.join(", ")}.`);
  };
}

/** Collects a flag that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
