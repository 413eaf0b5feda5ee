import * as z from "zod";
import type { Comment, PullRequestId, Thread } from "../../../core/forge.ts";
import type { Api } from "../api.ts";
import { checkedName, GHOST, time, votes } from "../fields.ts";
import type { Graphql } from "./client.ts";
import { account } from "./records.ts";

const PAGE = "pageInfo { hasNextPage endCursor }";
const ACTOR = "{ login type: __typename }";
const COMMENTS = `${PAGE} nodes { fullDatabaseId body url createdAt state author ${ACTOR} }`;
const REACTIONS = `${PAGE} nodes { content user ${ACTOR} }`;

const THREADS = `query ($owner: String!, $name: String!, $number: Int!, $reactions: Boolean!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { page: reviewThreads(first: 100, after: $after) {
    ${PAGE}
    nodes {
      id path diffSide originalLine subjectType isResolved resolvedBy ${ACTOR}
      opening: comments(first: 1) { nodes { id originalCommit { oid } reactions(first: 100) @include(if: $reactions) { ${REACTIONS} } } }
      comments(first: 100) { ${COMMENTS} }
    }
  } } }
}`;
const MORE_COMMENTS = `query ($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { page: comments(first: 100, after: $after) { ${COMMENTS} } } }
}`;
const MORE_REACTIONS = `query ($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewComment { page: reactions(first: 100, after: $after) { ${REACTIONS} } } }
}`;

interface Page<T> {
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
  readonly nodes: readonly T[];
}

function pageOf<T>(node: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: z.array(node),
  });
}

const comments = pageOf(
  z.object({
    fullDatabaseId: z.coerce.string(),
    body: z.string(),
    url: z.string(),
    createdAt: time,
    state: z.string(),
    author: account,
  }),
);
const reactions = pageOf(z.object({ content: z.string(), user: account }));
const opening = z.object({
  id: z.string(),
  originalCommit: z.object({ oid: z.string() }).nullable(),
  reactions: reactions.optional(),
});
const thread = z.object({
  id: z.string(),
  path: z.string(),
  diffSide: z.enum(["LEFT", "RIGHT"]),
  originalLine: z.int().nullable(),
  subjectType: z.string(),
  isResolved: z.boolean(),
  resolvedBy: account,
  opening: z.object({ nodes: z.array(opening) }),
  comments,
});
const threads = z.object({ repository: z.object({ pullRequest: z.object({ page: pageOf(thread) }) }) });

async function allOf<T>(first: Page<T>, next: (after: string) => Promise<Page<T>>): Promise<T[]> {
  const nodes = [...first.nodes];
  const asked = new Set<string>();
  for (let { pageInfo } = first; pageInfo.hasNextPage && pageInfo.endCursor && !asked.has(pageInfo.endCursor); ) {
    asked.add(pageInfo.endCursor);
    const page = await next(pageInfo.endCursor);
    nodes.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  return nodes;
}

/** Only GraphQL says whether a thread is resolved, and by whom. */
export async function readThreads(
  api: Api,
  graphql: Graphql,
  id: PullRequestId,
  withReactions: boolean,
): Promise<Thread[]> {
  const [owner, name] = checkedName(id.repository).split("/");
  const page = async (after: string | null): Promise<Page<z.infer<typeof thread>>> => {
    const variables = { owner, name, number: id.number, reactions: withReactions, after };
    return (await graphql(api, THREADS, variables, threads)).repository.pullRequest.page;
  };
  const rest = <T>(query: string, node: string, first: Page<T>, schema: z.ZodType<Page<T>>): Promise<T[]> =>
    allOf(
      first,
      async (after) =>
        (await graphql(api, query, { id: node, after }, z.object({ node: z.object({ page: schema }) }))).node.page,
    );

  const found: Thread[] = [];
  for (const raw of await allOf(await page(null), page)) {
    const [first, ...replies] = (await rest(MORE_COMMENTS, raw.id, raw.comments, comments))
      // The account's own unpublished comments are listed too.
      .filter((each) => each.state !== "PENDING")
      .map(
        (each): Comment => ({
          id: each.fullDatabaseId,
          author: each.author,
          body: each.body,
          url: each.url,
          createdAt: each.createdAt,
        }),
      );
    const [start] = raw.opening.nodes;
    if (!first || !start) continue;
    const given = start.reactions ? await rest(MORE_REACTIONS, start.id, start.reactions, reactions) : [];
    found.push({
      id: raw.id,
      path: raw.path,
      side: raw.diffSide === "LEFT" ? "old" : "new",
      line: raw.subjectType === "FILE" ? null : raw.originalLine,
      commit: start.originalCommit?.oid ?? null,
      resolved: raw.isResolved,
      resolvedBy: raw.resolvedBy === GHOST ? null : raw.resolvedBy,
      comments: [first, ...replies],
      reactions: votes(
        given.map(({ user, content }) => [user.login, content]),
        "THUMBS_UP",
        "THUMBS_DOWN",
      ),
    });
  }
  return found;
}
