import { type Account, type Comment, sameAccount, type Thread } from "../core/forge.ts";
import type { Host } from "../core/host.ts";
import type { Bench } from "../fix/bench.ts";
import { classify, classOfFinding, type ThreadClass } from "../fix/classification.ts";
import { isSerious } from "../fix/target.ts";
import { type Board, byPlumbline, writersOn } from "../publish/board.ts";
import { commandIn } from "../publish/command.ts";
import { homesIn } from "../publish/history.ts";
import type { FindingRecord } from "../publish/record.ts";
import { markerIn } from "../report/marker.ts";
import { masked, shortened } from "../report/sanitise.ts";
import type { FixOptions } from "./fix-options.ts";
import { visibleText } from "./forge-intent.ts";
import { openModel } from "./model.ts";
import { openBoard, type PostOptions } from "./post.ts";
import type { OpenedPullRequest } from "./pull-request.ts";

export interface Message {
  /** The comment's id. */
  readonly id: string;
  readonly author: string;
  /** Plumbline wrote it. */
  readonly ours: boolean;
  /** What a reader of the page sees, masked. */
  readonly text: string;
}

/** An unresolved thread, without the comments of anyone who is not trusted. */
export interface OpenThread {
  readonly thread: Thread;
  /** Who wrote the first of `messages`. */
  readonly origin: "plumbline" | "bot" | "person";
  readonly messages: readonly [Message, ...Message[]];
  /** Those of this instance that it holds, and that are not marked as fixed. */
  readonly findings: readonly FindingRecord[];
}

export interface ListedThread
  extends ThreadClass,
    Pick<OpenThread, "origin" | "messages">,
    Pick<Thread, "id" | "path" | "line"> {
  readonly url: string;
  /** The ids of our findings in it. */
  readonly findings: readonly string[];
}

const LONGEST_MESSAGE = 6000;
const MOST_MESSAGES = 12;

/** The unresolved threads of this instance, of the listed bots and of people with write access. It writes nothing. */
export async function readOpenThreads(board: Board, { bots = [] }: Pick<FixOptions, "bots">): Promise<OpenThread[]> {
  const canWrite = writersOn(board);
  const isListed = (author: Account): boolean =>
    bots.some(
      (login) => sameAccount(author, { login }) || (author.bot && sameAccount(author, { login: `${login}[bot]` })),
    );
  async function originOf(comment: Comment): Promise<OpenThread["origin"] | null> {
    const { author, body } = comment;
    if (byPlumbline(board, comment)) return markerIn(body)?.instance === board.instance ? "plumbline" : null;
    if (isListed(author)) return "bot";
    if (author.bot) return null;
    return (await canWrite(author)) ? "person" : null;
  }

  const open: OpenThread[] = [];
  for (const thread of (await board.forge.threads(board.id)).filter(({ resolved }) => !resolved)) {
    const [messages, origins] = [[] as Message[], [] as OpenThread["origin"][]];
    for (const comment of thread.comments) {
      const origin = await originOf(comment);
      if (origin === null) continue;
      const text = shortened(await masked(visibleText(comment.body), board.mask), LONGEST_MESSAGE);
      messages.push({ id: comment.id, author: comment.author.login, ours: origin === "plumbline", text });
      origins.push(origin);
    }
    const findings = homesIn(board, [thread]).flatMap(({ record }) => (record.fixedIn ? [] : record));
    const [[first, ...rest], [origin]] = [messages, origins];
    if (first && origin && (findings.length > 0 || messages.some(({ ours }) => !ours)))
      open.push({ thread, origin, messages: [first, ...rest], findings });
  }
  return open;
}

/** The last thing that someone else said. Commands other than `fix` are addressed to the service, not to the fixer. */
export function latestRequest({ messages }: OpenThread, { self }: Board): Message | undefined {
  return messages.findLast(({ ours, text }) => !ours && (commandIn(text, self)?.verb ?? "fix") === "fix");
}

/** The thread up to the last thing that someone else said, so that our own replies do not change what is asked. */
export function conversationOf({ messages }: OpenThread): string {
  const said = messages.slice(0, messages.findLastIndex(({ ours }) => !ours) + 1);
  return said
    .filter((_, index) => index === 0 || index > said.length - MOST_MESSAGES)
    .map(({ author, ours, text }) => `${ours ? "The reviewer" : author}: ${text}`)
    .join("\n\n");
}

export async function classOf(open: OpenThread, board: Board, ask: Bench["ask"]): Promise<ThreadClass> {
  const [request, [finding]] = [latestRequest(open, board), open.findings];
  if (!request)
    return classOfFinding(finding ?? { category: "maintainability", priority: "info" }, open.findings.some(isSerious));
  const found = await classify(conversationOf(open), request.text, ask);
  return commandIn(request.text, board.self) ? { ...found, asksForChange: true } : found;
}

/** What `fix --list` prints. */
export async function listThreads(
  opened: OpenedPullRequest,
  options: FixOptions & PostOptions,
  host: Host,
): Promise<ListedThread[]> {
  const board = await openBoard(
    opened.forge,
    opened.pullRequest.ref,
    { ...options, change: opened.subject.change },
    host,
  );
  const model = await openModel(options, host);
  const listed = (await readOpenThreads(board, options)).map(async (open) => {
    const { thread, origin, messages, findings } = open;
    const { id, path, line, comments } = thread;
    const found = await classOf(open, board, model && ((question) => model.ask(question)));
    return {
      id,
      url: comments[0].url,
      origin,
      path,
      line,
      ...found,
      findings: findings.map((record) => record.id),
      messages,
    };
  });
  return Promise.all(listed);
}
