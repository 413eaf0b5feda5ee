import { Liquid } from "liquidjs";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Review } from "../core/review.ts";
import { reportedIn } from "./findings.ts";

const LIMITS = { parseLimit: 100_000, renderLimit: 5000, memoryLimit: 20_000_000 };
const ADVICE = "A template sees the JSON report's fields and `findings`, and reads no other file. See docs/output.md.";

/** Renders a team's own Liquid template. `name` is the file's, for messages. */
export async function renderTemplate(review: Review, template: string, name: string): Promise<string> {
  // `templates` replaces the file system, which `include`, `render` and `layout` would otherwise read.
  const liquid = new Liquid({ ...LIMITS, strictVariables: true, strictFilters: true, templates: {} });
  try {
    return await liquid.parseAndRender(template.replace(/^\uFEFF/, ""), { ...review, findings: reportedIn(review) });
  } catch (error) {
    throw new PlumblineError(`The template ${name} cannot be used: ${messageOf(error)}`, ADVICE, { cause: error });
  }
}
