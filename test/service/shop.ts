import { modelEndpoint } from "../support/model-endpoint.ts";
import { claim, reviewer } from "../support/replies.ts";

const RULES = `rules:
  - id: no-eval
    name: No eval
    description: It runs whatever a customer types.
    priority: P0
    triggers: [{ type: regex, pattern: "eval\\\\(" }]
    actions: [{ type: comment, content: Parse it instead. }, { type: block }]
`;

const cart = (line) => ({ "src/cart.ts": `export function last(items) {\n  ${line}\n}\n` });
export const BASE = { ".review-rules.yaml": RULES, ...cart("return 0;") };
/** Breaks the blocking rule. */
export const BLOCKED = cart("return eval(items);");
/** Has the defect that `buggyModel` finds. */
export const BUGGY = cart("return items[items.length].price;");
export const CLEAN = cart("return items.at(-1).price;");

export const findsBug = reviewer((prompt) => (prompt.includes("items[items.length]") ? [claim()] : []), {
  explain: () => ({ explanation: "An array ends one short of its length." }),
});

/** A model that keeps each request waiting until `release()`. */
export async function heldModel() {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { ...(await modelEndpoint((request) => released.then(() => findsBug(request)))), release };
}

export async function statusOf(pr, sha) {
  const statuses = await pr.forge.statuses(pr.ref.repository, sha ?? (await pr.head()));
  return statuses.find(({ name }) => name === "plumbline");
}

/** The bodies of the bot's comments, general and inline. */
export async function saidOn(pr) {
  const [comments, threads] = await Promise.all([pr.forge.comments(pr.ref), pr.forge.threads(pr.ref)]);
  const bodies = [...comments, ...threads.flatMap((thread) => thread.comments)].map(({ body }) => body);
  return bodies.filter((body) => body.startsWith("<!-- plumbline"));
}
