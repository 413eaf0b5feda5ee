import { schema as published } from "@octokit/graphql-schema";
import { buildClientSchema, graphql } from "graphql";

const schema = buildClientSchema(published.json, { assumeValid: true });

const failure = (type, message) => Object.assign(new Error(message), { type });

const connection = (items) => (args) => {
  if (!(args.first >= 1 && args.first <= 100)) throw failure("EXCESSIVE_PAGINATION", "`first` must be from 1 to 100.");
  const start = Number(args.after ?? 0);
  const end = start + args.first;
  return { nodes: items.slice(start, end), pageInfo: { hasNextPage: end < items.length, endCursor: String(end) } };
};

const actor = (login) => ({ __typename: login.endsWith("[bot]") ? "Bot" : "User", login: login.replace("[bot]", "") });
/** These fields are typed as `User`, so a bot comes as one, with its suffix. */
const user = (login) => ({ __typename: "User", login });

/** Runs a query against GitHub's published schema, over the fake's records. */
export async function answerGraphql(world, who, { query, variables }) {
  const visible = [...world.repositories.values()].filter((each) => !who.only || who.only === each);
  const threadsOf = (pull) => pull.threads.filter((thread) => !thread.pending || thread.notes[0].login === who.login);
  const commentNode = (thread, note) => ({
    __typename: "PullRequestReviewComment",
    id: `PRRC_${note.id}`,
    fullDatabaseId: String(note.id),
    body: note.body,
    url: `${world.harness.url}/comments#discussion_r${note.id}`,
    createdAt: note.time,
    state: thread.pending ? "PENDING" : "SUBMITTED",
    author: actor(note.login),
    originalCommit: { oid: thread.commit },
    reactions: connection(
      note.reactions.map(({ login, vote }) => ({ content: `THUMBS_${vote.toUpperCase()}`, user: user(login) })),
    ),
  });
  const threadNode = (thread) => ({
    __typename: "PullRequestReviewThread",
    id: thread.key,
    path: thread.path,
    diffSide: thread.side === "old" ? "LEFT" : "RIGHT",
    originalLine: thread.line,
    subjectType: "LINE",
    isResolved: thread.resolvedBy !== null,
    resolvedBy: thread.resolvedBy && user(thread.resolvedBy),
    comments: connection(thread.notes.map((note) => commentNode(thread, note))),
  });
  const threads = () => visible.flatMap((each) => each.pulls).flatMap(threadsOf);
  const found = (value, what) => {
    if (!value) throw failure("NOT_FOUND", `Could not resolve to a ${what}.`);
    return value;
  };

  const rootValue = {
    viewer: user(who.login),
    repository({ owner, name }) {
      const { pulls } = found(
        visible.find((each) => each.name === `${owner}/${name}`),
        "Repository",
      );
      return {
        pullRequest: ({ number }) => ({
          reviewThreads: connection(
            threadsOf(
              found(
                pulls.find((pull) => pull.number === number),
                "PullRequest",
              ),
            ).map(threadNode),
          ),
        }),
      };
    },
    node({ id }) {
      const nodes = threads().flatMap((thread) => [
        threadNode(thread),
        ...thread.notes.map((note) => commentNode(thread, note)),
      ]);
      return found(
        nodes.find((node) => node.id === id),
        "node",
      );
    },
    resolveReviewThread({ input }) {
      const thread = found(
        threads().find((each) => each.key === input.threadId),
        "node",
      );
      if (!who.writes || who.pushes === false) throw failure("FORBIDDEN", "Resource not accessible by integration");
      thread.resolvedBy ??= who.login;
      return { thread: threadNode(thread) };
    },
  };
  const { data, errors } = await graphql({ schema, source: query, rootValue, variableValues: variables });
  return { data, errors: errors?.map((error) => ({ type: error.originalError?.type, message: error.message })) };
}
