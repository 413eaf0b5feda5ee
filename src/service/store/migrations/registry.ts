import type { Migration } from "kysely/migration";
import * as history from "./001-history.ts";
import * as work from "./002-work.ts";
import * as learning from "./003-learning.ts";
import * as writes from "./004-writes.ts";

/** Run in the order of their names. One that has been released is never edited: add another. */
export const MIGRATIONS: Readonly<Record<string, Migration>> = {
  "001-history": history,
  "002-work": work,
  "003-learning": learning,
  "004-writes": writes,
};
