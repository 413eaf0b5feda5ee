import { type Logger, pino } from "pino";
import { credentialsIn } from "../checks/secrets/environment.ts";
import { valueFinder } from "../checks/secrets/known-values.ts";
import type { Environment } from "../core/host.ts";
import { MASK } from "../core/mask.ts";
import type { WorkSettings } from "./settings.ts";

export type Log = Pick<Logger, WorkSettings["logLevel"]>;

/** One JSON object a line. The operator's keys and tokens are masked in every field, whoever put them there. */
export function createLog(level: WorkSettings["logLevel"], env: Environment, write: (line: string) => void): Log {
  const find = valueFinder(credentialsIn(env).map((value) => JSON.stringify(value).slice(1, -1)));
  const masked = (line: string): string =>
    find(line)
      .map(({ start, end }) => line.slice(start, end))
      .sort((a, b) => b.length - a.length)
      .reduce((text, value) => text.replaceAll(value, MASK), line);
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => write(masked(line)) },
  );
}
