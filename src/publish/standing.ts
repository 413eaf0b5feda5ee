import type { Thread } from "../core/forge.ts";
import type { Finding, Review } from "../core/review.ts";
import type { Reported } from "../report/findings.ts";
import type { Board } from "./board.ts";
import type { Dismissal } from "./dismissal.ts";
import { readHistory } from "./history.ts";
import type { Entry } from "./plan.ts";
import type { FindingRecord } from "./record.ts";

/** What has become of one finding on a pull request. */
export interface Standing {
  /** This review's id for it, or else the one last posted. A rename changes it; `record.id` is the one posted. */
  readonly id: string;
  readonly state: Entry["state"];
  /** Whether this post gave it a new comment. */
  readonly posted: boolean;
  readonly record: FindingRecord;
  /** Null when the review at hand does not report it. */
  readonly finding: Reported | null;
  /** Null for a finding that is only in the summary. */
  readonly thread: Thread | null;
  readonly dismissal: Dismissal | null;
}

export function standingsOf(entries: readonly Entry[]): Standing[] {
  return entries.map(({ state, record, finding, home, dismissal, create }) => {
    const posted = create !== undefined && home !== null;
    return { id: (finding ?? record).id, state, posted, record, finding, thread: home?.thread ?? null, dismissal };
  });
}

export function withoutDismissed(review: Review, standings: readonly Standing[]): Review {
  const dismissed = new Set(standings.flatMap(({ state, finding }) => (state === "dismissed" ? [finding?.id] : [])));
  const stands = ({ id }: Finding): boolean => !dismissed.has(id);
  return { ...review, violations: review.violations.filter(stands), suggestions: review.suggestions.filter(stands) };
}

/**
 * Our findings as the forge shows them now, with no review and no git: as last posted, and with any dismissal since.
 * A fix shows only where its comment was marked as fixed.
 */
export async function readStandings(board: Board, options: { readonly reactions?: boolean } = {}): Promise<Standing[]> {
  const { earlier } = await readHistory(board, options);
  return standingsOf(
    earlier.map(({ record, home, dismissal }) =>
      record.fixedIn
        ? { state: "fixed", record, finding: null, home, dismissal: null }
        : { state: dismissal ? "dismissed" : "open", record, finding: null, home, dismissal },
    ),
  );
}
