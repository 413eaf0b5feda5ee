import type { FindingRow, ProposalRow, ReviewRow } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import type { Paged } from "./controls.tsx";
import { only, type RuleKey, startOf } from "./totals.ts";

const PAGE_SIZE = 25;
const LISTED = [
  ...["id", "repository", "number", "title", "head", "status", "verdict"],
  ...["prompt_tokens", "reply_tokens", "latency_ms", "created_at"],
] as const;

export type ListedReview = Pick<ReviewRow, (typeof LISTED)[number]> & { readonly fixed: boolean | number };

/** `read` is asked for one row more than a page, which shows whether another follows. */
export async function paged<Item>(
  page: number,
  read: (limit: number, offset: number) => Promise<readonly Item[]>,
  size = PAGE_SIZE,
): Promise<Paged<Item>> {
  const rows = await read(size + 1, (page - 1) * size);
  return { items: rows.slice(0, size), page, more: rows.length > size };
}

export function reviewsIn(db: Database, repository: string, page: number): Promise<Paged<ListedReview>> {
  return paged(page, (limit, offset) =>
    db
      .selectFrom("reviews")
      .select((eb) => [...LISTED, eb("fix_rounds", "!=", "[]").as("fixed")])
      .where((eb) => eb.and(only(repository)))
      .orderBy("created_at", "desc")
      .limit(limit)
      .offset(offset)
      .execute(),
  );
}

export function findingsOfRule(db: Database, key: RuleKey, days: number, page: number): Promise<Paged<FindingRow>> {
  return paged(page, (limit, offset) =>
    db
      .selectFrom("findings")
      .selectAll()
      .where((eb) => eb.and(key))
      .where("created_at", ">=", startOf(days))
      .orderBy("created_at", "desc")
      .orderBy("id")
      .limit(limit)
      .offset(offset)
      .execute(),
  );
}

export function proposalsIn(
  db: Database,
  repository: string,
  open: boolean,
  page: number,
): Promise<Paged<ProposalRow>> {
  return paged(page, (limit, offset) =>
    db
      .selectFrom("proposals")
      .selectAll()
      .where("state", open ? "=" : "!=", "open")
      .where((eb) => eb.and(only(repository)))
      .orderBy("created_at", "desc")
      .orderBy("id")
      .limit(limit)
      .offset(offset)
      .execute(),
  );
}

export async function openProposalCount(db: Database, repository: string): Promise<number> {
  const { count } = await db
    .selectFrom("proposals")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where((eb) => eb.and({ ...only(repository), state: "open" }))
    .executeTakeFirstOrThrow();
  return count;
}
