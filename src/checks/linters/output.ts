import * as z from "zod";
import { messageOf } from "../../core/error.ts";
import { readCheckstyle } from "./checkstyle.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { readRecord } from "./json-formats.ts";
import { readSarif } from "./sarif.ts";

function valuesIn(text: string): unknown[] {
  const lines = text.split("\n").filter((line) => line.trim());
  const oneALine = lines.every((line) => /^\s*\{.*\}\s*$/s.test(line));
  return oneALine ? lines.map((line) => JSON.parse(line)) : [JSON.parse(text)].flat();
}

/** Reads any of the known formats, told apart by content. Throws if the text is none of them. */
export function readOutput(output: string): Diagnostic[] {
  const text = output.trim();
  if (text.startsWith("<")) return readCheckstyle(text);
  return valuesIn(text).flatMap((value) => {
    if (typeof value !== "object" || value === null) throw new Error("a finding is not a JSON object");
    return "runs" in value ? readSarif(value) : readRecord(value);
  });
}

/** Why an output could not be read, in one line. */
export function faultOf(error: unknown): string {
  // JSON.parse quotes a piece of the text, and a secret that is cut short can no longer be masked.
  if (error instanceof SyntaxError) return "it is neither JSON nor XML, or is cut short";
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? `${issue.path.join(".")}: ${issue.message}` : messageOf(error);
}
