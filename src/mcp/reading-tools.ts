import * as z from "zod";
import type { RuleBook } from "../app/mcp-reading.ts";
import { ruleCardSchema } from "../calibrate/skill-rules.ts";
import { PlumblineError } from "../core/error.ts";
import { bytesOf, PAGE_BYTES, pageInput, pageOfLists, pageOutput, paginate, partsOf, shortened } from "./pages.ts";
import { caseOf, changeInput, name } from "./target.ts";
import { type Call, reads, type Tool, tool } from "./tool.ts";

const WHICH_CHANGE = "With no handle or pull request it is this branch's work, committed or not.";
/** Leaves room for the path that goes with each part. */
const LISTING_BYTES = PAGE_BYTES - 5000;

const getDiff = tool({
  name: "get_pr_diff",
  title: "Read a change's diff",
  description: `The diff with its enclosing code and secrets masked. "+12" starts an added line, and "-12" a removed one. ${WHICH_CHANGE}`,
  input: z.strictObject({
    ...changeInput,
    path: name.optional().describe("Only this file or folder"),
    page: pageInput,
  }),
  output: z.object({
    base: z.string().nullable(),
    head: z.string().nullable().describe("Null when the change has work that is not committed"),
    files: z.array(
      z.object({
        path: z.string(),
        status: z.enum(["added", "modified", "removed", "renamed"]),
        listing: z.string().nullable().describe("A long one goes on in the next entry"),
        omitted: z.string().nullable().describe("Why there is no listing"),
      }),
    ),
    ...pageOutput,
  }),
  annotations: reads,
  async run(input, call) {
    const { diffOf, pathIn } = await import("../app/mcp-reading.ts");
    const opened = await caseOf(input, call);
    const { root, change } = opened.subject;
    const only = pathIn(root, input.path ?? ".").replace(/\/$/, "");
    const entries = await diffOf(opened, (path) => only === "." || `${path}/`.startsWith(`${only}/`), call.host);
    if (entries.length === 0 && only !== ".") {
      throw new PlumblineError(`The change does not touch ${only}.`, "Leave `path` out to see what it touches.");
    }
    const files = entries.flatMap((entry) =>
      entry.listing === null
        ? [entry]
        : partsOf(entry.listing, LISTING_BYTES).map((listing) => ({ ...entry, listing })),
    );
    const { lists, ...place } = pageOfLists({ files }, input.page);
    return { base: change.base, head: change.head, ...lists, ...place };
  },
});

const readFile = tool({
  name: "read_file",
  title: "Read a file",
  description: `A file of the repository before or after a change, with line numbers and secrets masked. ${WHICH_CHANGE}`,
  input: z.strictObject({
    path: name.describe("From the repository's root"),
    side: z.enum(["base", "head"]).optional().describe("`head`, after the change, by default"),
    line: z.int().min(1).optional().describe("The first line to give"),
    end_line: z.int().min(1).optional().describe("The last line to give"),
    ...changeInput,
  }),
  output: z.object({
    path: z.string(),
    text: z.string().describe("Each line starts with its number and a space"),
    lines: z.int().describe("In the whole file"),
    nextLine: z.int().nullable().describe("Where to go on, if what was asked for did not fit"),
  }),
  annotations: reads,
  async run({ side = "head", line = 1, end_line, ...input }, call) {
    const { linesAt, pathIn } = await import("../app/mcp-reading.ts");
    const opened = await caseOf(input, call);
    const path = pathIn(opened.subject.root, input.path);
    const all = await linesAt(opened, path, side, call.host);
    const wanted = all.slice(line - 1, end_line);
    if (wanted.length === 0 && all.length > 0) {
      throw new PlumblineError(`No line of ${path} is in that range.`, `Ask for lines between 1 and ${all.length}.`);
    }
    const numbered = wanted.slice(0, PAGE_BYTES).map((text, index) => shortened(`${line + index} ${text}`));
    const [shown = []] = paginate(numbered, bytesOf);
    const nextLine = shown.length < wanted.length ? line + shown.length : null;
    return { path, text: shown.join("\n"), lines: all.length, nextLine };
  },
});

async function ruleBookOf(input: Parameters<typeof caseOf>[0], call: Call): Promise<RuleBook> {
  if (input.handle || input.pull_request) {
    const { subject, policy } = await caseOf(input, call);
    return { policy, root: subject.root, files: subject.policySource };
  }
  await (await import("../app/mcp-case.ts")).requireRepository(call.host);
  return (await import("../app/rules-bench.ts")).openHome(call.options, call.host);
}

const getRules = tool({
  name: "get_rules",
  title: "Get the team's rules for paths",
  description:
    "The team's rules and written guidelines that govern these files, which need not exist yet. Call it before you " +
    "write code. With no handle or pull request they are those of the working tree.",
  input: z.strictObject({
    paths: z.array(name).min(1).max(200).describe("Files, from the repository's root"),
    ...changeInput,
    page: pageInput,
  }),
  output: z.object({
    rules: z.array(ruleCardSchema),
    guidelines: z.array(
      z.object({
        path: z.string(),
        line: z.int(),
        heading: z.string(),
        text: z.string(),
        scope: z.string().nullable(),
      }),
    ),
    notices: z.array(z.string()),
    ...pageOutput,
  }),
  annotations: reads,
  async run(input, call) {
    const { pathIn, rulesFor } = await import("../app/mcp-reading.ts");
    const book = await ruleBookOf(input, call);
    const paths = input.paths.map((path) => pathIn(book.root, path));
    const { lists, ...place } = pageOfLists(await rulesFor(book, paths, call.host), input.page);
    return { ...lists, ...place };
  },
});

export const READING_TOOLS: readonly Tool[] = [getDiff, readFile, getRules];
