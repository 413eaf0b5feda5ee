import * as z from "zod";
import { CATEGORIES, PRIORITIES } from "./priority.ts";

const lineNumber = z.int().min(1);
const count = z.int().min(0);

const place = z.object({ path: z.string(), line: lineNumber });

export const forgeKind = z.enum(["github", "gitlab", "gitea"]);

const pullRequestRef = z.object({
  forge: forgeKind,
  url: z.string().describe("The pull request's page"),
  repository: z.string().describe("owner/name, with any subgroups"),
  number: z.int().min(1),
});

const finding = z.object({
  id: z.string().describe("From rule, path, symbol, code and occurrence; never from line numbers or wording"),
  source: z.enum(["rule", "linter", "guideline", "model"]).describe("`model` is shown as an extra suggestion"),
  rule: z.string().nullable().describe("A rule's id, or TOOL/CODE for a linter; null for the reviewer's own"),
  guideline: place.extend({ sentence: z.string() }).nullable().describe("The team's own sentence that is broken"),
  priority: z.enum(PRIORITIES),
  category: z.enum(CATEGORIES),
  path: z.string().nullable().describe("Null for a finding about the whole change"),
  line: lineNumber.nullable().describe("Null for a finding about a whole file"),
  endLine: lineNumber.nullable().describe("Inclusive"),
  side: z.enum(["new", "old"]).describe("`old` lines are numbered in the file before the change"),
  symbol: z.string().nullable().describe("The enclosing function or type"),
  quote: z.string().nullable().describe("The lines from `line` to `endLine`, with secrets masked"),
  title: z.string().describe("The conclusion, in one line"),
  detail: z.string().describe("The reason, or the failing case"),
  suggestion: z.string().nullable().describe("Replaces the lines from `line` to `endLine`; empty deletes them"),
  confidence: z.number().min(0).max(1),
  inline: z.boolean().describe("False for a finding that gets one line in the summary"),
  secret: z.boolean().describe("A leaked credential, which a person must rotate"),
  excerpt: z.object({ line: lineNumber, text: z.string() }).nullable().describe("The quote with a little context"),
  otherPlaces: z.array(place).describe("Where the same root cause also shows"),
  otherRules: z.array(z.string()).describe("Lower-ranked rules that hit the same line"),
});

const fileCoverage = z.object({
  path: z.string(),
  oldPath: z.string().nullable(),
  status: z.enum(["reviewed", "rules-only", "skipped"]),
  reason: z.string().nullable(),
});

const suppression = place.extend({
  rule: z.string(),
  reason: z.string(),
  honoured: z.boolean().describe("False when the rule blocks and a change may not suppress it"),
});

const usage = z.object({ requests: count, promptTokens: count, replyTokens: count, cacheHits: count });

/** The JSON report. Import it as a value only where a report is read, to keep it off the start-up path. */
export const reviewSchema = z.object({
  version: z.literal(1),
  status: z.enum(["complete", "partial", "failed", "skipped"]),
  reason: z.string().nullable().describe("Why the status is not `complete`"),
  verdict: z.enum(["pass", "needs-changes", "inconclusive"]),
  summary: z.string().describe("What the change does"),
  praise: z.string().nullable().describe("One line on what it does well"),
  language: z.string(),
  model: z.string().nullable().describe("Null for a review by rules alone"),
  change: z.object({
    base: z.string().nullable(),
    head: z.string().nullable(),
    pullRequest: pullRequestRef.nullable(),
  }),
  violations: z.array(finding).describe("Findings that block, most serious first"),
  suggestions: z.array(finding).describe("Findings that do not block, most serious first"),
  shadow: z.array(finding).describe("Findings of rules in shadow mode, which are never posted"),
  withheld: z.array(finding.extend({ reason: z.string() })).describe("Dropped findings; their places are unchecked"),
  suppressions: z.array(suppression).describe("The `plumbline-ignore` comments that the change adds"),
  notices: z.array(z.string()),
  files: z.array(fileCoverage).describe("Every changed file"),
  usage,
});

export type Place = Readonly<z.infer<typeof place>>;
export type PullRequestRef = Readonly<z.infer<typeof pullRequestRef>>;
export type Finding = Readonly<z.infer<typeof finding>>;
export type Withheld = Finding & { readonly reason: string };
export type FileCoverage = Readonly<z.infer<typeof fileCoverage>>;
export type Suppression = Readonly<z.infer<typeof suppression>>;
export type Usage = Readonly<z.infer<typeof usage>>;
export type Review = Readonly<z.infer<typeof reviewSchema>>;
