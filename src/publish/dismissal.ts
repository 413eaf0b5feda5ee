import type { Comment, Thread } from "../core/forge.ts";
import { masked } from "../report/sanitise.ts";
import { type Board, byPlumbline, writersOn } from "./board.ts";
import { commandIn } from "./command.ts";
import { type FindingRecord, keyOf, type Ledger } from "./record.ts";

export interface Dismissal {
  /** The login of someone with write access. */
  readonly by: string;
  /** Masked. Null when the thread was resolved without a command. */
  readonly reason: string | null;
  readonly url: string;
}

type Choices = readonly (readonly FindingRecord[])[];

interface Rulings {
  readonly rulings: Ledger["rulings"];
  readonly byKey: ReadonlyMap<string, Dismissal>;
  readonly unclear: Comment | null;
}

export interface Dismissals {
  inThread(thread: Thread, ours: Comment, replies: readonly Comment[]): Promise<Dismissal | null>;
  /** `records` holds the findings that were posted, and then those to try for an id that none of them has. */
  outsideThreads(comments: readonly Comment[], ledger: Ledger, records: Choices): Promise<Rulings>;
}

const LEADING_IDS = /^(?:`?[0-9a-f]{8,}\b`?[\s,:：]*)+/i;

function keysMeant(ids: readonly string[], { sole }: Ledger, records: Choices): string[] {
  if (ids.length === 0) return sole === null ? [] : [sole];
  const named = (id: string): readonly FindingRecord[] =>
    records.map((group) => group.filter((record) => record.id.startsWith(id))).find(({ length }) => length > 0) ?? [];
  return [...new Set(ids.flatMap(named).map(keyOf))];
}

/** Reads dismissals, asking the forge once about each person who made one. */
export function dismissalsOn(board: Board): Dismissals {
  const canWrite = writersOn(board);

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
    async outsideThreads(comments, ledger, records) {
      const rulings: Ledger["rulings"] = {};
      const byKey = new Map<string, Dismissal>();
      let unclear: Comment | null = null;
      for (const comment of comments) {
        const command = await commanded(comment);
        if (command === null) continue;
        const keys = ledger.rulings[comment.id] ?? keysMeant(command.ids, ledger, records);
        rulings[comment.id] = keys;
        for (const key of keys) byKey.set(key, command.dismissal);
        unclear = keys.length === 0 ? comment : null;
      }
      return { rulings, byKey, unclear };
    },
  };
}
