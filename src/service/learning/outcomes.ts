import type { Archive } from "../../app/learning.ts";
import type { PullRequest } from "../../core/forge.ts";
import { chunks } from "../../core/lists.ts";
import type { Finding, Review } from "../../core/review.ts";
import type { Standing } from "../../publish/standing.ts";
import { oneLine } from "../../report/findings.ts";
import { shortened } from "../../report/sanitise.ts";
import { type FindingRow, PULL_COLUMNS, type Pull, pullOf } from "../store/schema.ts";
import type { Database } from "../store/store.ts";

const LONGEST_QUOTE = 4000;
const ROWS_A_STATEMENT = 200;
/** The rest is written by people, at any time, and a review must not undo it. */
const REVIEWED_COLUMNS = [
  ...["review_id", "priority", "path", "line", "side", "head", "title", "quote", "shadow"],
  ...["outcome", "reason", "dismissed_by", "url", "updated_at"],
] as const;

export interface PostedReview {
  readonly reviewId: string;
  readonly review: Review;
  readonly standings: readonly Standing[];
}

type Described = "source" | "rule" | "priority" | "category" | "path" | "line" | "side" | "title";

export function findingsOn(db: Database, pull: Pull): Promise<FindingRow[]> {
  return db
    .selectFrom("findings")
    .selectAll()
    .where((eb) => eb.and(pullOf(pull)))
    .execute();
}

/** False if there is no such finding. */
export async function amendFinding(db: Database, pull: Pull, id: string, to: Partial<FindingRow>): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("findings")
    .set({ ...to, updated_at: Date.now() })
    .where((eb) => eb.and({ ...pullOf(pull), id }))
    .executeTakeFirst();
  return numUpdatedRows > 0;
}

function described(finding: Pick<Finding, Described>): Pick<FindingRow, Described> {
  const { source, rule, priority, category, path, line, side, title } = finding;
  return { source, rule, priority, category, path, line, side, title };
}

function fateOf({ state, dismissal }: Standing): Pick<FindingRow, "outcome" | "reason" | "dismissed_by"> {
  return { outcome: state, reason: dismissal?.reason || null, dismissed_by: dismissal?.by ?? null };
}

/** Brings a pull request's findings up to date with a review that has been posted. */
export async function recordReview(db: Database, pull: Pull, posted: PostedReview): Promise<void> {
  const { reviewId, review, standings } = posted;
  const known = new Map((await findingsOn(db, pull)).map((row) => [row.id, row]));
  const now = Date.now();
  const page = review.change.pullRequest?.url ?? "";
  const blank = {
    ...pullOf(pull),
    ...({ review_id: reviewId, shadow: 0, outcome: "open", reason: null, dismissed_by: null, url: page } as const),
    ...{ label: null, thumbs_up: 0, thumbs_down: 0, created_at: now, updated_at: now },
  };
  const reported = (finding: Finding): Omit<FindingRow, "id"> => {
    const quote = finding.quote && shortened(finding.quote, LONGEST_QUOTE);
    return { ...blank, ...described(finding), quote, head: review.change.head ?? "" };
  };

  const rows = new Map<string, FindingRow>(
    review.shadow.map((finding) => [finding.id, { ...reported(finding), id: finding.id, shadow: 1 }]),
  );
  // A finding that was fixed and came back stands twice. The first is this review's.
  for (const standing of standings.toReversed()) {
    const { record, finding, dismissal, thread } = standing;
    const before = known.get(record.id) ?? { ...blank, ...described(record), quote: null, head: record.head };
    const url = dismissal?.url ?? thread?.comments[0].url ?? page;
    const row = { ...(finding ? reported(finding) : before), ...fateOf(standing) };
    rows.set(record.id, { ...row, id: record.id, url, updated_at: now });
  }
  // An open finding that no longer stands lives on under another id, and must not count twice.
  const replaced = [...known.values()].filter(({ id, shadow, outcome }) => {
    return !shadow && outcome === "open" && !rows.has(id);
  });

  await db.transaction().execute(async (changes) => {
    for (const { id } of replaced) {
      await changes
        .deleteFrom("findings")
        .where((eb) => eb.and({ ...pullOf(pull), id }))
        .execute();
    }
    for (const some of chunks([...rows.values()], ROWS_A_STATEMENT)) {
      await changes
        .insertInto("findings")
        .values(some)
        .onConflict((conflict) =>
          conflict
            .columns([...PULL_COLUMNS, "id"])
            .doUpdateSet((eb) =>
              Object.fromEntries(REVIEWED_COLUMNS.map((name) => [name, eb.ref(`excluded.${name}`)])),
            ),
        )
        .execute();
    }
  });
}

/** The findings whose quoted code is no longer in its file. A file that is gone may only have been renamed. */
async function withChangedCode(rows: readonly FindingRow[], head: string, archive: Archive): Promise<Set<FindingRow>> {
  const changed = new Set<FindingRow>();
  const quoting = rows.filter(({ side, quote }) => side === "new" && quote && quote.length < LONGEST_QUOTE);
  for (const [path, group] of Map.groupBy(quoting, (row) => row.path ?? "")) {
    const earlier = group.filter((row) => row.head !== head);
    const text = earlier.length > 0 ? await archive.textAt(head, path) : null;
    if (text === null) continue;
    const code = oneLine(text);
    for (const row of earlier) if (!code.includes(oneLine(row.quote ?? ""))) changed.add(row);
  }
  return changed;
}

/**
 * Settles what was still open when a pull request ended. The last push is often merged before it is reviewed, and
 * shadow findings are not followed from review to review, so the merged code is read for both.
 */
export async function recordClose(
  db: Database,
  pull: Pull,
  { state, head }: Pick<PullRequest, "state" | "head">,
  standings: readonly Standing[],
  archive: Archive | null,
): Promise<void> {
  const open = (await findingsOn(db, pull)).filter(({ outcome }) => outcome === "open" || outcome === "abandoned");
  const changed = archive && state === "merged" ? await withChangedCode(open, head.sha, archive) : new Set();
  const dismissed = new Map(standings.filter(({ dismissal }) => dismissal).map((each) => [each.record.id, each]));
  for (const row of open) {
    const standing = dismissed.get(row.id);
    // People also resolve a thread after fixing its code.
    const tidied = changed.has(row) && standing?.dismissal?.reason === null;
    const left = changed.has(row) ? "fixed" : state === "merged" ? "ignored" : "abandoned";
    const dismissal = tidied ? null : standing?.dismissal;
    const fate = standing && dismissal ? { ...fateOf(standing), url: dismissal.url } : ({ outcome: left } as const);
    await amendFinding(db, pull, row.id, fate);
  }
}
