import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_AGE_MS = 30 * DAY_MS;
const MAX_BYTES = 100 * 1024 * 1024;
/** Pruning touches nothing else, because the user chooses the folder. */
const OUR_FILE = /^[0-9a-f]{32}\.json(\.[0-9a-f-]{36})?$/;

const entrySchema = z.object({
  value: z.unknown(),
  probability: z.number().min(0).max(1).optional(),
  memo: z.unknown().optional(),
});
type Entry = z.infer<typeof entrySchema>;

/**
 * One small file an answer. It is synchronous, so that questions reach the model in the order asked, which decides
 * what a budget cuts, and so that Ctrl-C never finds a write half done.
 */
export interface AnswerCache {
  /** Null for a missing or damaged entry. */
  read(key: string): Entry | null;
  /** Throws if the folder cannot be written. */
  write(key: string, entry: Entry): void;
}

export function answerCache(dir: string): AnswerCache {
  return {
    read(key: string): Entry | null {
      const path = join(dir, `${key}.json`);
      let entry: Entry | null = null;
      try {
        entry = entrySchema.parse(JSON.parse(readFileSync(path, "utf8")));
        // Age counts from the last use.
        utimesSync(path, new Date(), new Date());
      } catch {
        // A damaged entry is asked again, and a read-only cache still answers.
      }
      return entry;
    },
    write(key: string, entry: Entry): void {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      pruneDaily(dir);
      const draft = join(dir, `${key}.json.${randomUUID()}`);
      try {
        writeFileSync(draft, JSON.stringify(entry), { mode: 0o600, flag: "wx" });
        renameSync(draft, join(dir, `${key}.json`));
      } finally {
        rmSync(draft, { force: true });
      }
    },
  };
}

function pruneDaily(dir: string): void {
  const marker = join(dir, ".pruned");
  const now = Date.now();
  if (now - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0) < DAY_MS) return;
  const files = readdirSync(dir)
    .filter((name) => OUR_FILE.test(name))
    .flatMap((name) => {
      // Another run may be pruning too.
      const stats = statSync(join(dir, name), { throwIfNoEntry: false });
      return stats ? [{ name, size: stats.size, usedAt: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.usedAt - a.usedAt);
  let bytes = 0;
  for (const { name, size, usedAt } of files) {
    bytes += size;
    if (bytes > MAX_BYTES || now - usedAt > MAX_AGE_MS) rmSync(join(dir, name), { force: true });
  }
  writeFileSync(marker, "", { mode: 0o600 });
}
