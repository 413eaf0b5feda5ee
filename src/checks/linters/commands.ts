import { posix } from "node:path";
import type { CommandResult, RunCommand } from "../../core/ports.ts";
import type { LinterSetting, LinterSettings } from "../../policy/linter-settings.ts";
import { scopeOf } from "../../policy/scope.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { faultOf } from "./output.ts";
import { PRESETS, type Preset, SCRIPT } from "./presets.ts";

/** A configured linter that has changed files to check. */
export interface Job {
  readonly name: string;
  readonly setting: LinterSetting;
  readonly preset: Preset;
  /** From the repository's root; empty for the root itself. */
  readonly directory: string;
  /** From the repository's root. */
  readonly paths: readonly string[];
}

const DEFAULT_TIMEOUT_SECONDS = 120;
/** Well below every system's limit on a command line. */
const ARGUMENT_CHARACTERS = 24_000;
const NOT_FOUND = 127;

export function jobsFor(settings: LinterSettings, changed: readonly string[]): Job[] {
  return settings.flatMap((written) => {
    const setting: LinterSetting = typeof written === "string" ? { preset: written } : written;
    const preset = setting.preset ? PRESETS[setting.preset] : SCRIPT;
    const folder = posix.join("/", setting.directory?.replaceAll("\\", "/") ?? "", "/").slice(1);
    const inScope = scopeOf(setting.scope ?? []);
    const paths = changed.filter((path) => path.startsWith(folder) && inScope(path)).filter(scopeOf(preset.scope));
    const name = setting.name ?? setting.preset ?? "";
    return paths.length > 0 ? [{ name, setting, preset, directory: folder.slice(0, -1), paths }] : [];
  });
}

function argumentLists({ paths, preset, directory, setting }: Job): string[][] {
  const lists: string[][] = [[]];
  if (setting.passFiles === false) return lists;
  let size = 0;
  // The leading `./` keeps a file named `--fix` or `@list` from being read as an option.
  for (const target of new Set(
    paths.map((path) => `./${preset.target(path.slice(directory ? directory.length + 1 : 0))}`),
  )) {
    size += target.length + 1;
    if (size > ARGUMENT_CHARACTERS) {
      lists.push([]);
      size = target.length;
    }
    lists.at(-1)?.push(target);
  }
  return lists;
}

function complaintIn({ stderr, stdout }: CommandResult): string {
  const lines = (stderr.trim() || stdout)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !/^(?:at |#|Oops!|ESLint: \d)/.test(line));
  // Python puts the cause last.
  const telling = lines[0]?.startsWith("Traceback") ? lines.slice(-1) : lines.slice(0, 2);
  return telling
    .filter((line) => line.length <= 400)
    .join(" ")
    .replace(/\.$/, "");
}

function judge({ preset }: Job, result: CommandResult): { diagnostics: Diagnostic[]; failure: string | null } {
  const { code } = result;
  const ending =
    code === NOT_FOUND ? "was not found" : code === null ? "was killed, or printed too much" : `exited with ${code}`;
  const failure = [ending, complaintIn(result)].filter(Boolean).join(": ");
  try {
    const diagnostics = preset.read(result);
    const sound = code === 0 || (code !== null && diagnostics.length > 0 && preset.meansFindings(code));
    return { diagnostics, failure: sound ? null : failure };
  } catch (error) {
    const broke = code !== 0 && (result.stdout.trim() === "" || result.stderr.trim() !== "");
    return { diagnostics: [], failure: broke ? failure : `printed output that cannot be read (${faultOf(error)})` };
  }
}

/** Runs the linter on its files. What it found before any failure is kept. */
export async function runJob(
  job: Job,
  run: RunCommand,
  exists: (path: string) => boolean,
): Promise<{ diagnostics: Diagnostic[]; gaps: string[] }> {
  const {
    command = job.preset.command((path) => exists(posix.join(job.directory, path))),
    timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
  } = job.setting;
  const found: Diagnostic[][] = [];
  for (const targets of argumentLists(job)) {
    const result = await run(command, [...job.preset.flags, ...targets], timeoutSeconds * 1000);
    const { diagnostics, failure } = result.timedOut
      ? { diagnostics: [], failure: `did not finish in ${timeoutSeconds} s` }
      : judge(job, result);
    found.push(diagnostics);
    if (failure) return { diagnostics: found.flat(), gaps: [`The linter ${job.name} ${failure}.`] };
  }
  return { diagnostics: found.flat(), gaps: [] };
}
