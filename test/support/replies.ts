/** One finding of a reply to a `review` question. */
export function claim(extra = {}) {
  return {
    path: "src/cart.ts",
    line: 2,
    quote: "return items[items.length].price;",
    title: "The last item is read past the end",
    detail: "With one item, `items[1]` is undefined.",
    priority: "P1",
    category: "correctness",
    certainty: "shown",
    check: [],
    fix: null,
    also: [],
    ...extra,
  };
}

/** A `modelEndpoint` handler. `findingsFor(prompt)` answers review questions; every claim holds and none is merged. */
export function reviewer(findingsFor = (_prompt) => [], others = {}) {
  return (request) => {
    if (others[request.purpose]) return others[request.purpose](request);
    if (request.purpose === "guidelines") return { breaches: [] };
    if (request.purpose === "merge") return { same: [], summary: "Changes the cart." };
    if (request.purpose === "verify") {
      return {
        verdicts: [1, 2, 3, 4, 5].map((number) => ({ claim: number, verdict: "holds", evidence: null, check: [] })),
      };
    }
    return { findings: findingsFor(request.prompt), notes: [], summary: "Changes the cart.", praise: null };
  };
}
