import type { PlumblineError } from "../core/error.ts";
import { errorAt, type Keys, type YamlDocument } from "./yaml-document.ts";

/** Something wrong at one value of a rules file. */
export interface Fault {
  readonly keys: Keys;
  readonly cause: string;
  readonly advice: string;
}

export async function errorFor(file: Pick<YamlDocument, "path" | "text">, fault: Fault): Promise<PlumblineError> {
  // `yaml` knows where every key is, but is several times slower than js-yaml, so it loads only to place an error.
  const { lineOf } = await import("./yaml-line.ts");
  return errorAt(file.path, lineOf(file.text, fault.keys), fault.cause, fault.advice);
}
