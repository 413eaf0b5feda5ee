import { structuredPatch } from "diff";

/** The FileChange between two texts. A null `before` adds the file and a null `after` removes it. */
export function fileChange(path, before, after, extra = {}) {
  const { hunks } = structuredPatch(path, path, before ?? "", after ?? "", "", "", { context: 0 });
  const side = (hunk, sign) => hunk.lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
  return {
    path,
    oldPath: null,
    status: before === null ? "added" : after === null ? "removed" : "modified",
    kind: "text",
    note: null,
    untracked: false,
    marked: null,
    text: after ?? "",
    known: null,
    edits: hunks.map((h) => ({
      oldStart: h.oldStart,
      newStart: h.newStart,
      removed: side(h, "-"),
      added: side(h, "+"),
    })),
    ...extra,
  };
}

export function change(files, extra = {}) {
  return { base: null, head: null, pullRequest: null, intent: null, commits: [], earlierCommits: [], files, ...extra };
}

/** A Snapshot of files held in memory. */
export function snapshot(files) {
  return {
    list: async () => Object.keys(files),
    read: async (paths) => new Map(paths.filter((path) => path in files).map((path) => [path, files[path]])),
    search: async (words, extensions) =>
      Object.entries(files)
        .filter(([path]) => !extensions || extensions.some((extension) => path.endsWith(`.${extension}`)))
        .flatMap(([path, content]) => content.split("\n").map((text, index) => ({ path, line: index + 1, text })))
        .filter(({ text }) => text.split(/\W+/).some((word) => words.includes(word))),
  };
}

export function finding(extra = {}) {
  return {
    id: "0123456789abcdef",
    source: "model",
    rule: null,
    guideline: null,
    priority: "P1",
    category: "correctness",
    path: "src/cart.ts",
    line: 2,
    endLine: 2,
    side: "new",
    symbol: "total",
    quote: "  return items[items.length].price;",
    title: "The last item is read past the end of the list",
    detail: "With one item, `items[1]` is undefined and `total` throws.",
    suggestion: null,
    confidence: 0.9,
    inline: true,
    secret: false,
    excerpt: null,
    otherPlaces: [],
    otherRules: [],
    ...extra,
  };
}

export function review(extra = {}) {
  return {
    version: 1,
    status: "complete",
    reason: null,
    verdict: "pass",
    summary: "Adds a cart total.",
    praise: null,
    language: "en",
    model: null,
    change: { base: "a".repeat(40), head: "b".repeat(40), pullRequest: null },
    violations: [],
    suggestions: [],
    shadow: [],
    withheld: [],
    suppressions: [],
    notices: [],
    files: [{ path: "src/cart.ts", oldPath: null, status: "reviewed", reason: null }],
    usage: { requests: 0, promptTokens: 0, replyTokens: 0, cacheHits: 0 },
    ...extra,
  };
}
