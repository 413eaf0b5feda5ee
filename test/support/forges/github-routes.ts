import { shownDiff } from "./fake-git.ts";
import { Refusal } from "./fake-world.ts";

const REPO = "/repos/{owner}/{repo}";
const PULL = `${REPO}/pulls/{pull_number}`;
const ONE_PENDING = "User can only have one pending review per pull request";

const unprocessable = (error) => new Refusal(422, { message: "Unprocessable Entity", errors: [error] });

export function found(value) {
  if (!value) throw new Refusal(404, { message: "Not Found" });
  return value;
}

function checkBody(body) {
  if (!body?.trim()) throw unprocessable("Body cannot be blank");
  if ([...body].length > 65_536) throw unprocessable("Body is too long (maximum is 65536 characters)");
  return body;
}

function checkAnchor(pull, commit, comment) {
  const diff = shownDiff(pull.repository.dir, pull.base, commit, comment.path);
  if (!diff) throw unprocessable("Path could not be resolved");
  const at = (side, line) =>
    diff.lines.find((each) =>
      side === "LEFT" ? each.sign !== "+" && each.old === line : each.sign !== "-" && each.new === line,
    );
  const end = at(comment.side, comment.line);
  if (!end) throw unprocessable("Line could not be resolved");
  if (comment.start_line === undefined) return;
  if (comment.start_line >= comment.line)
    throw unprocessable("Pull request review thread start line must precede the end line.");
  if (at(comment.start_side, comment.start_line)?.hunk !== end.hunk) {
    throw unprocessable("Pull request review thread start line must be part of the same hunk as the line.");
  }
}

export const userJson = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });
export const repositoryJson = ({ id, name, hidden, archived = false }) => ({
  id,
  full_name: name,
  private: hidden,
  archived,
});

/** The routes below a repository, under their names in the OpenAPI description. An array is sent in pages. */
export function repositoryRoutes(world) {
  const commentJson = ({ id, login, body, time }) => ({
    id,
    body,
    user: userJson(login),
    created_at: time,
    html_url: `${world.harness.url}/comments#${id}`,
  });
  const pullJson = (pull) => ({
    id: pull.id,
    number: pull.number,
    title: pull.title,
    body: pull.description || null,
    user: userJson(pull.login),
    draft: pull.draft,
    state: pull.state === "open" ? "open" : "closed",
    merged_at: pull.state === "merged" ? pull.time : null,
    labels: pull.labels.map((name) => ({ name })),
    base: { ref: "main", sha: pull.base, repo: repositoryJson(pull.repository) },
    head: { ref: pull.branch, sha: pull.head, repo: repositoryJson(pull.source) },
    updated_at: pull.time,
  });
  const reviewsFor = (pull, who) => pull.reviews.filter((each) => each.state !== "PENDING" || each.login === who.login);
  const refuseIfPending = (pull, who) => {
    if (reviewsFor(pull, who).some((each) => each.state === "PENDING")) throw unprocessable(ONE_PENDING);
  };
  const edit = (notes, { params, body }) =>
    commentJson(
      Object.assign(found(notes.find((each) => each.id === Number(params.comment_id))), { body: checkBody(body.body) }),
    );

  return {
    [`GET ${REPO}`]: ({ repository }) => repositoryJson(repository),
    [`GET ${REPO}/collaborators/{username}/permission`]({ repository, params: { username } }) {
      found(world.users.includes(username));
      // An App is no collaborator, whatever it may do.
      if (username.endsWith("[bot]")) return { permission: "none" };
      return { permission: repository.writers.includes(username) ? "write" : "read" };
    },
    [`GET ${REPO}/branches/{branch}`]: ({ repository, params: { branch } }) =>
      found(world.branchTip(repository, branch)) && { name: branch, protected: repository.protected.includes(branch) },
    [`GET ${REPO}/issues/{issue_number}`]: ({ repository, params }) =>
      found(repository.issues.find((each) => each.number === Number(params.issue_number))),
    [`GET ${REPO}/pulls`]: ({ repository }) => repository.pulls.filter((pull) => pull.state === "open").map(pullJson),
    [`GET ${PULL}`]: ({ pull }) => pullJson(pull()),
    [`GET ${REPO}/issues/{issue_number}/comments`]: ({ pull }) => pull().comments.map(commentJson),
    [`POST ${REPO}/issues/{issue_number}/comments`]({ pull, who, body }) {
      pull().comments.push(world.note(who.login, checkBody(body.body)));
      return commentJson(pull().comments.at(-1));
    },
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: (call) =>
      edit(
        call.repository.pulls.flatMap((pull) => pull.comments),
        call,
      ),
    [`PATCH ${REPO}/pulls/comments/{comment_id}`]: (call) =>
      edit(
        call.repository.pulls.flatMap((pull) => pull.threads).flatMap((thread) => thread.notes),
        call,
      ),
    [`GET ${PULL}/reviews`]: ({ pull, who }) => reviewsFor(pull(), who),
    [`GET ${PULL}/reviews/{review_id}/comments`]: ({ pull, params }) =>
      pull()
        .threads.filter((each) => each.review === Number(params.review_id))
        .map((each) => commentJson(each.notes[0])),
    [`DELETE ${PULL}/reviews/{review_id}`]({ pull, who, params }) {
      const review = found(reviewsFor(pull(), who).find((each) => each.id === Number(params.review_id)));
      if (review.state !== "PENDING") throw unprocessable("Can not delete a non-pending pull request review");
      pull().reviews = pull().reviews.filter((each) => each !== review);
      pull().threads = pull().threads.filter((each) => each.review !== review.id);
      return review;
    },
    [`POST ${PULL}/reviews`]({ pull: open, who, body: { commit_id, event, body = "", comments = [] } }) {
      const pull = open();
      const commit = commit_id ?? pull.head;
      refuseIfPending(pull, who);
      if (event === "COMMENT" || event === "REQUEST_CHANGES") checkBody(body);
      if (event && event !== "COMMENT" && who.login === pull.login)
        throw unprocessable("Can not review your own pull request");
      if (!pull.versions.some((each) => each.head_sha === commit))
        throw unprocessable("The commitOID is not part of the pull request");
      for (const comment of comments) checkBody(comment.body) && checkAnchor(pull, commit, comment);
      const review = world.record({ login: who.login, body, state: event ? `${event}ED` : "PENDING" });
      pull.reviews.push(review);
      for (const { path, line, side, start_line, body: text } of comments) {
        const place = { path, line, startLine: start_line, commit, side: side === "LEFT" ? "old" : "new" };
        world.startThread(pull, who.login, text, { ...place, review: review.id, pending: !event });
      }
      return review;
    },
    [`POST ${PULL}/comments/{comment_id}/replies`]({ pull, who, params, body }) {
      refuseIfPending(pull(), who);
      const { notes } = found(pull().threads.find((each) => each.notes[0].id === Number(params.comment_id)));
      notes.push(world.note(who.login, checkBody(body.body)));
      return commentJson(notes.at(-1));
    },
    [`POST ${REPO}/statuses/{sha}`]({ repository, params: { sha }, body }) {
      if (!world.hasCommit(repository, sha)) throw new Refusal(422, { message: `No commit found for SHA: ${sha}` });
      if ([...(body.description ?? "")].length > 140)
        throw unprocessable("description is too long (maximum is 140 characters)");
      if (/[\u{10000}-\u{10ffff}]/u.test(body.description))
        throw unprocessable("description doesn't accept 4-byte Unicode");
      repository.statuses.unshift(world.record({ ...body, sha }));
      return repository.statuses[0];
    },
    [`GET ${REPO}/commits/{ref}/statuses`]: ({ repository, params }) =>
      repository.statuses.filter((each) => each.sha === params.ref),
    [`GET ${REPO}/commits/{ref}/check-runs`]({ repository, params }) {
      const latest = new Map(
        repository.checks.filter((each) => each.sha === params.ref).map((each) => [each.name, each]),
      );
      const runs = [...latest.values()].map(({ id, name, state }) => {
        const done = state !== "pending";
        return {
          id,
          name,
          html_url: null,
          status: done ? "completed" : "in_progress",
          conclusion: done ? state : null,
        };
      });
      return Object.assign(runs, { field: "check_runs" });
    },
  };
}
