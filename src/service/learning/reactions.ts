import { openBoard } from "../../app/post.ts";
import { type Forge, failedAs, type Thread } from "../../core/forge.ts";
import type { Host } from "../../core/host.ts";
import type { Board } from "../../publish/board.ts";
import { homesIn } from "../../publish/history.ts";
import { type Pull, pullOf } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import { amendFinding, findingsOn } from "./outcomes.ts";

/** Reactions cost a request for each thread, out of the rate limit that reviews need. */
const PULLS_A_SWEEP = 10;
const PAUSE_MS = 3_600_000;

/** Counts the thumbs that people with write access have put on our comments. */
export async function recordReactions(db: Database, pull: Pull, board: Board): Promise<readonly Thread[]> {
  const threads = await board.forge.threads(board.id, { reactions: true });
  // On Gitea our comment may have joined a person's thread, whose reactions are to that person.
  const ours = homesIn(board, threads).filter(({ home }) => home.thread.comments[0] === home.comment);
  const writers = new Set<string>();
  for (const login of new Set(ours.flatMap(({ home }) => home.thread.reactions.map((each) => each.login)))) {
    if (await board.forge.canWrite(board.id.repository, login)) writers.add(login);
  }
  const reactions = new Map(ours.map(({ record, home }) => [record.id, home.thread.reactions]));
  for (const row of await findingsOn(db, pull)) {
    const votes = reactions.get(row.id)?.filter(({ login }) => writers.has(login));
    if (!votes) continue;
    const up = votes.filter(({ vote }) => vote === "up").length;
    if (up === row.thumbs_up && votes.length - up === row.thumbs_down) continue;
    await amendFinding(db, pull, row.id, { thumbs_up: up, thumbs_down: votes.length - up });
  }
  return threads;
}

/** No forge announces a reaction, so a sweep reads those of the open pull requests that have waited longest. */
export async function pollReactions(
  db: Database,
  forge: Forge,
  repository: string,
  host: Host,
  instance?: string,
): Promise<void> {
  const home = { forge: forge.kind, repository: repository.toLowerCase() };
  const due = await db
    .selectFrom("pulls")
    .select(({ fn, lit }) => ["number", fn.coalesce("polled_at", lit(0)).as("polled")])
    .where((eb) => eb.and({ ...home, open: 1 }))
    .where((eb) => eb.or([eb("polled_at", "is", null), eb("polled_at", "<", Date.now() - PAUSE_MS)]))
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("findings")
          .select("id")
          .whereRef("findings.forge", "=", "pulls.forge")
          .whereRef("findings.repository", "=", "pulls.repository")
          .whereRef("findings.number", "=", "pulls.number")
          .where("shadow", "=", 0),
      ),
    )
    .orderBy("polled")
    .limit(PULLS_A_SWEEP)
    .execute();
  for (const { number } of due) {
    const pull = pullOf({ ...home, number });
    await db
      .updateTable("pulls")
      .set({ polled_at: Date.now() })
      .where((eb) => eb.and(pull))
      .execute();
    await recordReactions(db, pull, await openBoard(forge, { repository, number }, { instance }, host)).catch(
      (error: unknown) => {
        if (!failedAs(error, "not-found")) throw error;
      },
    );
  }
}
