import { SaxesParser } from "saxes";
import { type Diagnostic, diagnostic } from "./diagnostic.ts";

const CLOSING = "</checkstyle>";
const OWN_CHECK = /^com\.puppycrawl\.[\w.]+\.(\w+?)(?:Check)?$/;

/** Many tools write this format. Those that are not Checkstyle name themselves in `source`, as `eslint.rules.semi`. */
function originOf(source: string): { tool: string | null; code: string } {
  const own = OWN_CHECK.exec(source)?.[1];
  if (own) return { tool: "checkstyle", code: own };
  const [, tool = null, code = source] = /^(\w+)\.rules\.(.+)$/.exec(source) ?? [];
  return { tool, code };
}

export function readCheckstyle(xml: string): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const parser = new SaxesParser();
  let path: string | null = null;
  parser.on("opentag", ({ name, attributes }) => {
    if (path === null && name !== "checkstyle") throw new Error(`its root element is <${name}>, not <checkstyle>`);
    path = name === "file" ? (attributes.name ?? "") : (path ?? "");
    const { line, message = "", severity, source = "" } = attributes;
    if (name === "exception") diagnostics.push(diagnostic({ path, message: "it could not be parsed", fatal: true }));
    if (name !== "error" || severity === "ignore") return;
    const fatal = /\.(?:Checker|TreeWalker)$/.test(source);
    diagnostics.push(diagnostic({ ...originOf(source), path, line: Number(line), message, severity, fatal }));
  });
  // Checkstyle prints its count of errors after the document.
  const end = xml.lastIndexOf(CLOSING);
  parser.write(end < 0 ? xml : xml.slice(0, end + CLOSING.length)).close();
  return diagnostics;
}
