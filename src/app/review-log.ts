import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { PlumblineError } from "../core/error.ts";
import type { Environment } from "../core/host.ts";
import { type Review, reviewSchema } from "../core/review.ts";
import { stateDirectory } from "./directories.ts";

export const LOG_LENGTH = 500;

/** Ids sort by time, and are safe as file names. */
const ID = /^\d{8}-\d{9}-[0-9a-f]{6}$/;

export const logEntrySchema = z.object({
  id: z.string(),
  finishedAt: z.string().describe("ISO 8601, in UTC"),
  directory: z.string().describe("The repository that the server ran in"),
  target: z.string().describe("What was reviewed"),
  status: reviewSchema.shape.status,
  verdict: reviewSchema.shape.verdict,
  violations: z.int(),
  suggestions: z.int(),
});

export type LogEntry = Readonly<z.infer<typeof logEntrySchema>>;

const recordSchema = z.object({ entry: logEntrySchema, review: reviewSchema });

function logFolder(env: Environment): string {
  return join(stateDirectory(env), "reviews");
}

async function newestFirst(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw new PlumblineError(`Cannot read the review log: ${error.message}`, "Check the folder's permissions.");
  });
  const ids = names.filter((name) => name.endsWith(".json")).map((name) => name.slice(0, -".json".length));
  return ids
    .filter((id) => ID.test(id))
    .sort()
    .reverse();
}

/** Null for a record that is damaged, or that another process has just pruned. */
async function recordAt(folder: string, id: string): Promise<z.infer<typeof recordSchema> | null> {
  try {
    return recordSchema.parse(JSON.parse(await readFile(join(folder, `${id}.json`), "utf8")));
  } catch {
    return null;
  }
}

/** One file for each review, so that several servers can share the log. It quotes code, so only the user may read it. */
export async function recordReview(
  review: Review,
  about: Pick<LogEntry, "directory" | "target">,
  env: Environment,
): Promise<string> {
  const finishedAt = new Date().toISOString();
  const id = `${finishedAt.replace(/[-:.Z]/g, "").replace("T", "-")}-${randomBytes(3).toString("hex")}`;
  const { status, verdict, violations, suggestions } = review;
  const counts = { violations: violations.length, suggestions: suggestions.length };
  const entry: LogEntry = { id, finishedAt, ...about, status, verdict, ...counts };
  const folder = logFolder(env);
  const path = join(folder, `${id}.json`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(`${path}.part`, JSON.stringify({ entry, review }), { mode: 0o600 });
  await rename(`${path}.part`, path);
  for (const old of (await newestFirst(folder)).slice(LOG_LENGTH))
    await rm(join(folder, `${old}.json`), { force: true });
  return id;
}

/** The newest entries of one repository, or of all when `directory` is null. */
export async function listReviews(directory: string | null, limit: number, env: Environment): Promise<LogEntry[]> {
  const folder = logFolder(env);
  const entries: LogEntry[] = [];
  for (const id of await newestFirst(folder)) {
    if (entries.length === limit) break;
    const entry = (await recordAt(folder, id))?.entry;
    if (entry && (directory === null || entry.directory === directory)) entries.push(entry);
  }
  return entries;
}

export async function loggedReview(id: string, directory: string | null, env: Environment): Promise<Review | null> {
  const record = ID.test(id) ? await recordAt(logFolder(env), id) : null;
  return record && (directory === null || record.entry.directory === directory) ? record.review : null;
}
