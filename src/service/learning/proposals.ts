import type { Archive } from "../../app/learning.ts";
import { benchOf } from "../../app/rules-bench.ts";
import { failed, testRule } from "../../calibrate/examples.ts";
import { digest } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { scopeOf } from "../../policy/scope.ts";
import { oneLine } from "../../report/findings.ts";
import { DAY_MS } from "../settings.ts";
import type { ProposalRow } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import { judgementOf, SIGNALS } from "./acceptance.ts";
import type { Draft } from "./draft.ts";
import { exampleDraft, type FalseAlarm, scopeDrafts } from "./false-alarms.ts";
import { isApplied, patchFor, type Rulebook } from "./patch.ts";

const ALARMS_READ = 200;
const EXAMPLES_A_RULE = 3;
/** An alarm that gives no example is tried again at each review, but not for ever. */
const FRESH_MS = 14 * DAY_MS;

export type Home = Pick<ProposalRow, "forge" | "repository">;

/** One repository's rules at one commit of one branch. */
export interface Desk extends Pick<ProposalRow, "branch" | "base"> {
  readonly db: Database;
  readonly home: Home;
  readonly rulebook: Rulebook;
  readonly archive: Archive;
  readonly host: Host;
}

export function draftIn({ draft }: Pick<ProposalRow, "draft">): Draft {
  return JSON.parse(draft) as Draft;
}

export function openProposals(db: Database, home: Home): Promise<ProposalRow[]> {
  return db
    .selectFrom("proposals")
    .selectAll()
    .where((eb) => eb.and({ ...home, state: "open" }))
    .execute();
}

/** The latest findings of the team's own rules that people judged wrong. */
export async function falseAlarmsIn(db: Database, home: Home): Promise<FalseAlarm[]> {
  const rows = await db
    .selectFrom("findings")
    .selectAll()
    .where((eb) => eb.and({ ...home, source: "rule" }))
    .where((eb) => eb.or([eb("outcome", "=", "dismissed"), eb("label", "=", "wrong"), eb("thumbs_down", ">", 0)]))
    .orderBy("created_at", "desc")
    .orderBy("id")
    .limit(ALARMS_READ)
    .execute();
  return rows.filter((row): row is FalseAlarm => row.path !== null && judgementOf(row) === "wrong");
}

async function keepsCatching(id: string, policy: Policy, host: Host): Promise<boolean> {
  const rule = policy.rules.find((each) => each.id === id) as Rule;
  const { examples } = await testRule(rule, benchOf(policy, null, host));
  return !examples.some((example) => example.kind === "flagged" && failed(example));
}

/** Stores what `write` drafts, unless `subject` has had a proposal: one that was rejected does not come back. */
export async function propose(desk: Desk, subject: unknown, write: () => Promise<Draft | null>): Promise<Draft | null> {
  const { db, home, rulebook, branch, base, host } = desk;
  const id = digest([home.forge, home.repository, subject], 16);
  if (await db.selectFrom("proposals").select("id").where("id", "=", id).executeTakeFirst()) return null;
  const draft = await write();
  const patched = draft && (await patchFor(draft.edit, rulebook, host));
  if (!draft || !patched) return null;
  if (draft.edit.kind === "narrower-scope" && !(await keepsCatching(draft.edit.rule, patched.policy, host)))
    return null;
  const times = { created_at: Date.now(), updated_at: Date.now() };
  await db
    .insertInto("proposals")
    .values({ ...home, ...times, id, state: "open", branch, base, patch: patched.patch, draft: JSON.stringify(draft) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return draft;
}

/** Makes each open patch fit the rule files as they are now, and notes those that have been applied. */
export async function refreshProposals(desk: Desk, open: readonly ProposalRow[]): Promise<void> {
  const { db, rulebook, branch, base, host } = desk;
  for (const row of open.filter((each) => each.base !== base)) {
    const { edit } = draftIn(row);
    const patched = await patchFor(edit, rulebook, host);
    if (!patched && row.branch !== branch) continue;
    const state = isApplied(edit, rulebook.policy) ? "applied" : "outdated";
    await db
      .updateTable("proposals")
      .set(patched ? { patch: patched.patch, branch, base } : { state, updated_at: Date.now() })
      .where((eb) => eb.and({ id: row.id, state: "open" }))
      .execute();
  }
}

async function acceptedPaths({ db, home }: Desk, rule: string): Promise<string[]> {
  const rows = await db
    .selectFrom("findings")
    .select(["path", ...SIGNALS])
    .distinct()
    .where((eb) => eb.and({ ...home, source: "rule", rule }))
    .execute();
  return rows.flatMap((row) => (judgementOf(row) === "right" ? (row.path ?? []) : []));
}

export async function proposeForFalseAlarms(desk: Desk, all: readonly FalseAlarm[]): Promise<void> {
  const byRule = Map.groupBy(all, ({ rule }) => rule);
  for (const rule of desk.rulebook.policy.rules) {
    const alarms = byRule.get(rule.id)?.filter(({ path }) => rule.covers(path)) ?? [];
    if (rule.builtIn || alarms.length === 0) continue;
    for (const draft of scopeDrafts(rule, alarms, await acceptedPaths(desk, rule.id))) {
      await propose(desk, draft.edit, async () => draft);
    }
    const edits = (await openProposals(desk.db, desk.home))
      .map((row) => draftIn(row).edit)
      .filter((edit) => edit.rule === rule.id);
    const leftOut = edits.flatMap((edit) => (edit.kind === "narrower-scope" ? [scopeOf([edit.glob])] : []));
    let room = EXAMPLES_A_RULE - edits.filter(({ kind }) => kind === "allowed-example").length;
    const fresh = alarms.filter(({ updated_at }) => updated_at > Date.now() - FRESH_MS);
    for (const alarm of fresh.filter(({ path }) => !leftOut.some((covers) => covers(path)))) {
      if (room <= 0) break;
      const subject = [rule.id, oneLine(alarm.quote ?? "")];
      if (await propose(desk, subject, () => exampleDraft(rule, alarm, desk.archive))) room--;
    }
  }
}
