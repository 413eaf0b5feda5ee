import type { Account, Comment, Thread } from "../core/forge.ts";
import { masked } from "../report/sanitise.ts";
import { type Board, byPlumbline } from "./board.ts";
import { commandIn } from "./command.ts";
import { type FindingRecord, keyOf, type Ledger } from "./record.ts";

export interface Dismissal {
  /** The login of someone with write access. */
  readonly by: string;
  /** Masked. Null when the thread was resolved without a command. */
  readonly reason: string | null;
  readonly url: string;
}

interface Candidate {
  readonly record: FindingRecord;
  readonly home: object | null;
  readonly dismissal: Dismissal | null;
}

interface Rulings {
  readonly rulings: Ledger["rulings"];
  readonly byKey: ReadonlyMap<string, Dismissal>;
  readonly unclear: Comment | null;
}

export interface Dismissals {
  inThread(thread: Thread, ours: Comment, replies: readonly Comment[]): Promise<Dismissal | null>;
  outsideThreads(
    comments: readonly Comment[],
    summary: Comment | undefined,
    settled: Ledger["rulings"],
    posted: readonly Candidate[],
    unkept: readonly Candidate[],
  ): Promise<Rulings>;
}

const LEADING_IDS = /^(?:`?[0-9a-f]{8,}\b`?[\s,:：]*)+/i;

/** The findings that the ids name. With no id, the one block that is only in the summary, or else the only block. */
function meant(ids: readonly string[], posted: readonly Candidate[], unkept: readonly Candidate[]): Candidate[] {
  const open = posted.filter(({ record, dismissal }) => !record.fixedIn && !dismissal);
  if (ids.length > 0) return [...posted, ...unkept].filter(({ record }) => ids.some((id) => record.id.startsWith(id)));
  const blocking = open.filter(({ record }) => record.blocks);
  return [blocking.filter(({ home }) => home === null), blocking].find((group) => group.length === 1) ?? [];
}

/** Reads dismissals, asking the forge once about each person who made one. */
export function dismissalsOn(board: Board): Dismissals {
  const writers = new Map<string, Promise<boolean>>();
  const canWrite = ({ login }: Account): Promise<boolean> => {
    const answer = writers.get(login) ?? board.forge.canWrite(board.id.repository, login);
    writers.set(login, answer);
    return answer;
  };

  async function commanded(comment: Comment): Promise<{ ids: string[]; dismissal: Dismissal } | null> {
    const command = byPlumbline(board, comment) ? null : commandIn(comment.body, board.self);
    if (command?.verb !== "dismiss" || !(await canWrite(comment.author))) return null;
    const named = LEADING_IDS.exec(command.argument)?.[0] ?? "";
    const reason = await masked(command.argument.slice(named.length), board.mask);
    const ids = named.toLowerCase().match(/\w+/g) ?? [];
    return { ids, dismissal: { by: comment.author.login, reason, url: comment.url } };
  }

  return {
    async inThread({ resolved, resolvedBy, comments }, ours, replies) {
      for (const reply of replies) {
        const command = await commanded(reply);
        if (command) return command.dismissal;
      }
      // Gitea files a new comment under an old thread on its line, even a resolved one.
      const counts = resolved && resolvedBy !== null && comments[0] === ours && (await canWrite(resolvedBy));
      return counts ? { by: resolvedBy.login, reason: null, url: ours.url } : null;
    },

    // A command is read once, against what was posted when it was written, so it cannot reach a later finding.
    async outsideThreads(comments, summary, settled, posted, unkept) {
      const rulings: Ledger["rulings"] = {};
      const byKey = new Map<string, Dismissal>();
      let unclear: Comment | null = null;
      for (const comment of comments) {
        const command = summary && comment.createdAt >= summary.createdAt ? await commanded(comment) : null;
        if (command === null) continue;
        const standing = posted.map((entry) => ({
          ...entry,
          dismissal: entry.dismissal ?? byKey.get(keyOf(entry.record)) ?? null,
        }));
        const keys =
          rulings[comment.id] ??
          settled[comment.id] ??
          meant(command.ids, standing, unkept).map(({ record }) => keyOf(record));
        rulings[comment.id] = keys;
        for (const key of keys) byKey.set(key, command.dismissal);
        unclear = keys.length === 0 ? comment : null;
      }
      return { rulings, byKey, unclear };
    },
  };
}
