import { Liquid } from "liquidjs";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Review } from "../core/review.ts";
import { reportedIn } from "./findings.ts";

const LIMITS = { parseLimit: 100_000, renderLimit: 5000, memoryLimit: 20_000_000 };
const ADVICE = "A template sees the JSON report's fields and `findings`, and reads no other file. See docs/output.md.";

/** Parses a team's own Liquid template, so that bad syntax fails before a review is paid for. `name` is for messages. */
export function compileTemplate(template: string, name: string): (review: Review) => Promise<string> {
  const fail = (error: unknown): never => {
    throw new PlumblineError(`The template ${name} cannot be used: ${messageOf(error)}`, ADVICE, { cause: error });
  };
  // `templates` replaces the file system, which `include`, `render` and `layout` would otherwise read.
  const liquid = new Liquid({ ...LIMITS, strictVariables: true, strictFilters: true, templates: {} });
  try {
    const parsed = liquid.parse(template);
    return (review) => liquid.render(parsed, { ...review, findings: reportedIn(review) }).catch(fail);
  } catch (error) {
    return fail(error);
  }
}
