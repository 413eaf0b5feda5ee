import type { Category, Priority } from "../../core/priority.ts";

/** One message of a linter, in any format, before it is matched with the change. */
export interface Diagnostic {
  /** Null where the output does not name its tool. */
  readonly tool: string | null;
  readonly code: string | null;
  /** As the tool wrote it: relative, absolute or a file URI. */
  readonly path: string;
  /** Null for a message about a whole file. */
  readonly line: number | null;
  readonly endLine: number | null;
  readonly message: string;
  readonly priority: Priority;
  readonly category: Category;
  /** The tool could not check the file, so its silence about the file means nothing. */
  readonly fatal: boolean;
}

interface Written {
  readonly path: string;
  readonly message: string;
  readonly tool?: string | null | undefined;
  readonly code?: string | number | null | undefined;
  readonly line?: number | null | undefined;
  readonly endLine?: number | null | undefined;
  readonly severity?: string | null | undefined;
  readonly category?: Category | undefined;
  readonly fatal?: boolean | undefined;
}

function priorityOf(severity: string): Priority {
  if (/^p[0-2]$/.test(severity)) return severity.toUpperCase() as Priority;
  if (/^(?:error|fatal|critical|blocker|high)$/.test(severity)) return "P1";
  return /^(?:info|note|none|hint|low|convention|refactor)$/.test(severity) ? "info" : "P2";
}

export function diagnostic(written: Written): Diagnostic {
  const line = written.line && written.line >= 1 && written.line < Infinity ? Math.trunc(written.line) : null;
  return {
    tool: written.tool || null,
    code: String(written.code ?? "") || null,
    path: written.path,
    line,
    endLine: line && Math.max(line, Math.trunc(written.endLine || line)),
    message: written.message.trim(),
    priority: priorityOf(written.severity?.toLowerCase() ?? ""),
    category: written.category ?? "maintainability",
    fatal: written.fatal ?? false,
  };
}
