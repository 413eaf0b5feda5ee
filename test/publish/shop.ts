import { modelEndpoint } from "../support/model-endpoint.ts";

const RULES = `rules:
  - id: no-eval
    name: Coupon rules are run as code
    priority: P0
    triggers: [{ type: ast-match, pattern: eval($RULE) }]
    actions:
      - type: comment
        content: Anyone who can edit a coupon can run code on the server. Parse the rule instead.
      - { type: suggest, replacement: parseRule($RULE) }
      - type: block
  - id: no-console
    name: Log through the logger
    priority: P1
    triggers: [{ type: ast-match, pattern: console.log($$$) }]
    actions:
      - type: comment
        content: Output of \`console.log\` has no request id, and does not reach the log store.
`;

const BEFORE = `import { parseRule } from "./rules.js";

export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}
`;

export const CART = `${BEFORE}
export function discount(coupon, items) {
  const rate = eval(coupon.rule);
  return total(items) * rate;
}

export function lastAdded(items) {
  if (items.length === 0) return null;
  return items[items.length];
}

export function checkout(cart, coupon) {
  const due = total(cart.items) - discount(coupon, cart.items);
  console.log("checkout", cart.id, due);
  return { id: cart.id, due };
}
`;

/** A pull request with two rule findings, one of which blocks, and a defect for the model. */
export const SHOP = {
  title: "Add coupons to the checkout",
  base: { ".review-rules.yaml": RULES, "src/cart.js": BEFORE },
  head: { "src/cart.js": CART },
};

const TITLES = ["`lastAdded` always returns `undefined`", "The index is one past the end", "Off by one in `lastAdded`"];

/** A model that finds the defect wherever it stands, and words it differently each time. */
export function forgetfulModel() {
  let calls = 0;
  return modelEndpoint(({ purpose, prompt }) => {
    if (purpose !== "review") return { summary: "Adds coupons.", praise: null, groups: [], verdicts: [] };
    const [, line, quote] = /^\+(\d+) (.*items\[items\.length\].*)$/m.exec(prompt) ?? [];
    const defect = {
      path: /src\/\w+\.js/.exec(prompt.slice(prompt.lastIndexOf("src/", prompt.indexOf(quote))))?.[0],
      line: Number(line),
      quote,
      title: TITLES[calls++ % TITLES.length],
      detail: "The last index is `items.length - 1`. For a cart with one item, this reads `items[1]`.",
      priority: "P1",
      category: "correctness",
      certainty: "shown",
      check: [],
      fix: "  return items.at(-1);",
      guideline: null,
      also: [],
    };
    return {
      findings: quote ? [defect] : [],
      summary: "Adds coupon discounts and a `checkout` that works out the amount due.",
      praise: "The price arithmetic stays in small, pure functions.",
    };
  });
}
