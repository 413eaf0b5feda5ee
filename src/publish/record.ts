import * as z from "zod";
import type { Change } from "../core/change.ts";
import { digest } from "../core/digest.ts";
import { type Review, reviewSchema } from "../core/review.ts";
import { oneLine, type Reported } from "../report/findings.ts";
import { shortened } from "../report/sanitise.ts";
import { codeAt } from "./code.ts";

const commit = z.string().regex(/^[0-9a-f]{40,64}$/);

/** What a marker keeps of a finding. A stored format: add optional fields only. See docs/pull-requests.md. */
export const recordSchema = reviewSchema.shape.violations.element
  .pick({
    id: true,
    source: true,
    rule: true,
    priority: true,
    category: true,
    title: true,
    path: true,
    side: true,
    line: true,
    endLine: true,
  })
  .extend({
    blocks: z.boolean(),
    /** The head that `path` and the lines hold at. */
    head: commit,
    /** The head at which it was first reported. */
    since: commit,
    /** Digests of its code, alone and, if the file repeats it, with the lines around it. */
    code: z.string(),
    around: z.string().nullable(),
    /** The review had a model, so one without cannot show that the finding is gone. */
    withModel: z.boolean(),
    fixedIn: commit.optional(),
    /** The forge would not take a comment there at `head`. */
    unplaced: z.boolean().optional(),
  });

/** What the summary's marker keeps. */
export const ledgerSchema = z.object({
  /** Findings that have no comment of their own. */
  listed: z.array(recordSchema),
  /** How many of those have been fixed. */
  fixed: z.int().min(0),
  /** By comment id, the keys that each dismissal outside a thread meant when it was first read. */
  rulings: z.record(z.string(), z.array(z.string())),
  /** The key of the block that a dismissal without an id means, if that is clear. */
  sole: z.string().nullable(),
  /** Keys of the threads that were resolved while their finding still stood. */
  upheld: z.array(z.string()),
});

export type FindingRecord = Readonly<z.infer<typeof recordSchema>>;
export type Ledger = Readonly<z.infer<typeof ledgerSchema>>;

/** A finding that this review reports, with what would be kept of it. */
export interface Current {
  readonly finding: Reported;
  readonly record: FindingRecord;
}

export function recordOf(finding: Reported, review: Review, change: Change, head: string): FindingRecord {
  const { id, source, rule, priority, category, path, side, line, endLine, blocks } = finding;
  const title = shortened(oneLine(finding.title), 120);
  const kept = { id, source, rule, priority, category, title, path, side, line, endLine, blocks };
  return { ...kept, head, since: head, ...codeAt(change, finding), withModel: review.model !== null };
}

/** Names a finding on this very code. The id alone stays the same when a whole file or a masked secret changes. */
export function keyOf({ id, code, blocks }: FindingRecord): string {
  return digest([id, code, blocks], 12);
}
