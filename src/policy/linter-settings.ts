import * as z from "zod";
import { PRIORITIES } from "../core/priority.ts";

const PRESETS = ["eslint", "ruff", "pylint", "checkstyle", "go-vet"] as const;
export type LinterPreset = (typeof PRESETS)[number];

const preset = z.enum(PRESETS);

const linter = z
  .strictObject({
    preset: preset.optional().describe("A known tool, whose command, files and output are then filled in"),
    name: z
      .string()
      .regex(/^[\w.-]+$/, "Use letters, digits, dots and dashes")
      .optional()
      .describe("Names the findings, as NAME/CODE"),
    command: z.string().trim().min(1).optional().describe("A shell command line; the changed files follow it"),
    scope: z.array(z.string().min(1)).min(1).optional().describe("Globs of the files to check; `!` leaves files out"),
    directory: z
      .string()
      .refine((path) => !/^([\\/]|\w:)|(^|[\\/])\.\.([\\/]|$)/.test(path), "Give a folder inside the repository")
      .optional()
      .describe("The folder that it runs in, from the repository's root; only files below it are checked"),
    passFiles: z.boolean().optional().describe("False for a command that finds its own files"),
    priority: z.enum(PRIORITIES).optional().describe("For all its findings, in place of the tool's own severities"),
    timeoutSeconds: z.number().positive().max(3600).optional().describe("120 unless given"),
  })
  .refine((entry) => entry.preset !== undefined || (entry.name !== undefined && entry.command !== undefined), {
    message: `Give a linter a preset (${PRESETS.join(", ")}), or both a name and a command`,
  });

export type LinterSetting = Readonly<z.infer<typeof linter>>;

/** The value of `settings.linters`. */
export const linterSettings = z
  .array(z.union([preset, linter], { error: `Give one of ${PRESETS.join(", ")}, or a name and a command` }))
  .describe("Linters and scripts to run on the changed files");

export type LinterSettings = Readonly<z.infer<typeof linterSettings>>;
