import { posix } from "node:path";
import type { CommandResult } from "../../core/ports.ts";
import type { LinterPreset } from "../../policy/linter-settings.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { readGoVet } from "./json-formats.ts";
import { readOutput } from "./output.ts";

export interface Preset {
  /** The command line unless the settings give one. `exists` looks in the folder that it runs in. */
  readonly command: (exists: (path: string) => boolean) => string;
  /** Always follow the command. They choose the format, and keep the tool from writing to the checkout. */
  readonly flags: readonly string[];
  readonly scope: readonly string[];
  /** What stands for a changed file on the command line. */
  readonly target: (path: string) => string;
  /** Whether an exit code can mean "I found something", as against "I broke". */
  readonly meansFindings: (code: number) => boolean;
  readonly read: (result: CommandResult) => Diagnostic[];
}

const CHECKSTYLE_CONFIGS = ["checkstyle.xml", "config/checkstyle/checkstyle.xml", "config/checkstyle.xml"];

/** A team's own command. */
export const SCRIPT: Preset = {
  command: () => "",
  flags: [],
  scope: [],
  target: (path) => path,
  meansFindings: (code) => code === 1,
  read: ({ stdout }) => readOutput(stdout),
};

export const PRESETS: Readonly<Record<LinterPreset, Preset>> = {
  eslint: {
    ...SCRIPT,
    command: () => "eslint",
    flags: ["--format", "json"],
    scope: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}"],
  },
  ruff: {
    ...SCRIPT,
    command: () => "ruff check",
    flags: ["--output-format", "sarif", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude"],
    scope: ["*.{py,pyi}"],
  },
  pylint: {
    ...SCRIPT,
    command: () => "pylint",
    flags: ["--output-format=json", "--persistent=n"],
    scope: ["*.py"],
    // One bit for each kind of message; 32 is a usage error.
    meansFindings: (code) => code < 32,
  },
  checkstyle: {
    ...SCRIPT,
    command: (exists) => `checkstyle -c ${CHECKSTYLE_CONFIGS.find(exists) ?? "/google_checks.xml"}`,
    flags: ["-f", "xml"],
    scope: ["*.java"],
    // It exits with the number of errors.
    meansFindings: () => true,
  },
  "go-vet": {
    command: () => "go vet",
    flags: ["-json"],
    scope: ["*.go", "!testdata", "!vendor"],
    target: (path) => posix.dirname(path),
    meansFindings: () => false,
    // Before Go 1.26 the JSON went to the error stream.
    read: ({ stdout, stderr }) => readGoVet(stdout || stderr),
  },
};
