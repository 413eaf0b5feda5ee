import type { Change } from "../../core/change.ts";
import type { Repository } from "./repository.ts";

const MAX_MESSAGES = 50;
const MAX_MESSAGE_LENGTH = 4000;
export const EARLIER_MESSAGES = 3;

export interface Commit {
  readonly id: string;
  readonly parents: readonly string[];
  /** The author's date, in ISO 8601. */
  readonly date: string;
  readonly message: string;
}

/** Cuts between words, so that no part of a secret is left in a shape that masking would miss. */
function shorten(message: string): string {
  const text = message.trim();
  if (text.length <= MAX_MESSAGE_LENGTH) return text;
  const kept = text.slice(0, MAX_MESSAGE_LENGTH);
  return `${kept.slice(0, Math.max(kept.lastIndexOf(" "), kept.lastIndexOf("\n"), 0))} …`;
}

/** The newest of `messages`, which are oldest first. */
export function boundMessages(messages: readonly string[]): string[] {
  return messages.slice(-MAX_MESSAGES).map(shorten);
}

/** Newest first. `rev-list` reads none of the `log.*` settings. */
export async function listCommits({ git }: Repository, count: number, selection: readonly string[]): Promise<Commit[]> {
  const format = ["--encoding=UTF-8", "--format=%x00%H%x00%P%x00%aI%x00%B%x00"];
  const { stdout } = await git.run(["rev-list", `--max-count=${count}`, ...format, ...selection, "--"]);
  return [...stdout.matchAll(/\0(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, id = "", parents = "", date = "", message = ""]) => ({
      id,
      parents: parents ? parents.split(" ") : [],
      date,
      message: shorten(message),
    }),
  );
}

/** The messages of `base..head`, and of the commits that lead up to `base`. Both are oldest first. */
export async function messagesOf(
  repository: Repository,
  base: string | null,
  head: string | null,
): Promise<Pick<Change, "commits" | "earlierCommits">> {
  const list = async (count: number, selection: readonly string[]): Promise<string[]> =>
    (await listCommits(repository, count, selection)).map((commit) => commit.message).reverse();
  const [commits, earlierCommits] = await Promise.all([
    head && head !== base ? list(MAX_MESSAGES, base ? [head, `^${base}`] : [head]) : [],
    base ? list(EARLIER_MESSAGES, [base]) : [],
  ]);
  return { commits, earlierCommits };
}
