import { digest } from "../../core/digest.ts";
import { type Forge, failedAs, type PullRequest } from "../../core/forge.ts";
import { pollReactions } from "../learning/reactions.ts";
import { versionOf } from "../run/run.ts";
import { DAY_MS } from "../settings.ts";
import { firstTime } from "../store/marks.ts";
import { updatePull } from "../store/pulls.ts";
import { pullOf } from "../store/schema.ts";
import type { Worker } from "./worker.ts";

export interface Swept {
  repositories: number;
  queued: number;
  /** Forges and repositories that could not be read. */
  unread: number;
}

function fingerprint(pullRequest: PullRequest): string {
  const { updatedAt, draft, labels } = pullRequest;
  return digest([versionOf(pullRequest), updatedAt, draft, labels]);
}

/** Queues the pull requests that have changed or closed since the last sweep. Gives their number. */
async function sweepRepository({ store }: Worker, forge: Forge, repository: string): Promise<number> {
  const { db, queue } = store;
  const place = { forge: forge.kind, repository };
  const rows = await db
    .selectFrom("pulls")
    .select(["number", "swept"])
    .where((eb) => eb.and({ ...place, open: 1 }))
    .execute();
  const open = await forge.openPullRequests(repository);
  // A backlog of old pull requests would cost a lot, and surprise their authors.
  const since = new Date((await firstTime(db, `swept ${forge.kind}:${repository}`)) - DAY_MS).toISOString();
  const known = new Map(rows.map(({ number, swept }) => [number, swept]));
  const changed = open.filter((each) =>
    known.has(each.ref.number) ? known.get(each.ref.number) !== fingerprint(each) : each.updatedAt >= since,
  );
  const stillOpen = new Set(open.map(({ ref }) => ref.number));
  const numbers = new Set([
    ...changed.map(({ ref }) => ref.number),
    ...[...known.keys()].filter((n) => !stillOpen.has(n)),
  ]);
  if (numbers.size > 0)
    await queue.add([...numbers].map((number) => ({ ...place, number, head: null, runAt: Date.now() })));
  for (const each of changed) await updatePull(db, pullOf({ ...each.ref, ...place }), { swept: fingerprint(each) });
  return numbers.size;
}

/** One pass over every repository that is served. One that cannot be read does not stop the others. */
export async function sweep(worker: Worker, stopping: AbortSignal): Promise<Swept> {
  const { forges, log } = worker;
  const swept = { repositories: 0, queued: 0, unread: 0 };
  for (const forge of await forges.all()) {
    const unread = async (error: unknown, repository?: string): Promise<never[]> => {
      swept.unread++;
      log.error({ forge: forge.url, repository, error: await worker.describe(error) }, "Could not sweep");
      return [];
    };
    for (const repository of await forges.served(forge).catch(unread)) {
      if (stopping.aborted) return swept;
      try {
        swept.queued += await sweepRepository(worker, forge, repository);
        await pollReactions(worker.store.db, forge, repository, worker.host, worker.settings.instance);
        swept.repositories++;
      } catch (error) {
        await unread(error, repository);
        if (failedAs(error, "rate-limited")) break;
      }
    }
  }
  worker.measure({ of: "sweep", result: swept.unread > 0 ? "incomplete" : "complete" });
  log.info(swept, "Swept");
  if (swept.repositories + swept.unread === 0)
    log.warn("No repository is served. Add the token's account to one, with write access, and check --repos");
  return swept;
}
