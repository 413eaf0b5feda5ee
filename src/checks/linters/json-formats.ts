import * as z from "zod";
import { CATEGORIES } from "../../core/priority.ts";
import { type Diagnostic, diagnostic } from "./diagnostic.ts";

const number = z.number().nullish();
const named = z.object({ name: z.string().optional() }).optional();
const position = z.object({ line: number, column: number }).optional();
/** Protocol Buffers' JSON may give an enum by name or by number. */
const rdSeverity = z
  .union([z.string(), z.int().transform((value) => ["", "error", "warning", "info"][value])])
  .optional();

const rdDiagnostic = z.object({
  message: z.string(),
  location: z.object({ path: z.string(), range: z.object({ start: position, end: position }).optional() }),
  severity: rdSeverity,
  source: named,
  code: z.object({ value: z.string().nullish() }).nullish(),
});
const rdResult = z.object({ source: named, severity: rdSeverity, diagnostics: z.array(z.unknown()).nullish() });

const eslintFile = z.object({
  filePath: z.string(),
  messages: z.array(
    z.object({
      ruleId: z.string().nullish(),
      severity: z.int(),
      message: z.string(),
      line: number,
      endLine: number,
      fatal: z.boolean().optional(),
    }),
  ),
});

const pylintMessage = z.object({
  type: z.string(),
  path: z.string(),
  symbol: z.string(),
  message: z.string(),
  line: number,
  endLine: number,
});

const vetMessages = z.array(z.object({ posn: z.string(), message: z.string() }));
const vetPackages = z.record(z.string(), z.record(z.string(), z.union([vetMessages, z.object({ error: z.string() })])));

const scriptMessage = z.object({
  path: z.string(),
  message: z.string(),
  line: number,
  endLine: number,
  code: z.union([z.string(), z.number()]).nullish(),
  severity: z.string().nullish(),
  category: z.enum(CATEGORIES).optional(),
});

function readRdDiagnostic(value: unknown, defaults: z.infer<typeof rdResult> = {}): Diagnostic {
  const { message, location, severity = defaults.severity, source = defaults.source, code } = rdDiagnostic.parse(value);
  const { start, end } = location.range ?? {};
  // The end is exclusive, so one at the start of a line leaves that line out.
  const endLine = end?.line && end.column === 1 ? end.line - 1 : end?.line;
  return diagnostic({
    tool: source?.name,
    code: code?.value,
    path: location.path,
    line: start?.line,
    endLine,
    message,
    severity,
  });
}

function readEslint(value: unknown): Diagnostic[] {
  const { filePath, messages } = eslintFile.parse(value);
  // A message with no rule and no line only says that the file is ignored.
  return messages
    .filter(({ ruleId, line, fatal }) => ruleId || line || fatal)
    .map((each) =>
      diagnostic({
        ...each,
        tool: "eslint",
        code: each.ruleId,
        path: filePath,
        severity: each.severity > 1 ? "error" : "warning",
      }),
    );
}

function readPylint(value: unknown): Diagnostic {
  const { type, symbol, ...rest } = pylintMessage.parse(value);
  const fatal = type === "fatal" || symbol === "syntax-error";
  return diagnostic({
    ...rest,
    tool: "pylint",
    code: symbol,
    severity: type,
    fatal,
    category: type === "error" ? "correctness" : undefined,
  });
}

/** One record of rdjson, rdjsonl, ESLint's or Pylint's JSON, or a team's own script, told apart by its keys. */
export function readRecord(value: object): Diagnostic[] {
  if ("location" in value) return [readRdDiagnostic(value)];
  if ("filePath" in value) return readEslint(value);
  if ("message-id" in value) return [readPylint(value)];
  // Protocol Buffers' JSON leaves an empty list out.
  if ("diagnostics" in value || Object.keys(value).join() === "source") {
    const result = rdResult.parse(value);
    return (result.diagnostics ?? []).map((each) => readRdDiagnostic(each, result));
  }
  return [diagnostic(scriptMessage.parse("file" in value ? { path: value.file, ...value } : value))];
}

/** `go vet -json` prints one indented object for each package. */
export function readGoVet(output: string): Diagnostic[] {
  const objects = output
    .replace(/^(?:#|go: ).*/gm, "")
    .split(/^(?=\{)/m)
    .filter((text) => text.trim());
  const analyses = objects.flatMap((text) =>
    Object.values(vetPackages.parse(JSON.parse(text))).flatMap((each) => Object.entries(each)),
  );
  return analyses.flatMap(([code, messages]) => {
    if ("error" in messages) return [diagnostic({ path: "", message: messages.error, fatal: true })];
    return messages.map(({ posn, message }) => {
      const [, path = posn, line] = /^(.*?):(\d+)(?::\d+)?$/.exec(posn) ?? [];
      return diagnostic({ code, path, line: Number(line), message, severity: "error", category: "correctness" });
    });
  });
}
