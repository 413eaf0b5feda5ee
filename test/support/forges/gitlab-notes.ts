import { createHash } from "node:crypto";
import { shownDiff } from "./fake-git.ts";
import { Refusal } from "./fake-world.ts";

const QUICK_ACTION = /^\/(close|reopen|merge|approve|assign|label|unlabel|title|draft|ready|rebase|lock)\b.*\n?/gim;

export function found(value, what = "") {
  if (!value) throw new Refusal(404, { message: `404 ${what && `${what} `}Not Found` });
  return value;
}

const badPosition = (field) =>
  new Refusal(400, { message: `400 Bad request - Note {:${field}=>["must be a valid line code"]}` });

/** Runs the quick actions outside code fences, recording them in `pull.quickActions`, and gives the rest of the text. */
function afterQuickActions(pull, body) {
  if (!body?.trim()) throw new Refusal(400, { error: "body is missing" });
  if (body.length > 1_000_000) throw new Refusal(400, { message: '400 Bad request - Note {:note=>["is too long"]}' });
  const run = (command) => {
    pull.quickActions = [...(pull.quickActions ?? []), command.trim()];
    if (/^\/close/i.test(command)) pull.state = "closed";
    return "";
  };
  const parts = body.replaceAll("\r", "").split(/(^```[\s\S]*?^```$)/m);
  const rest = parts.map((part, index) => (index % 2 ? part : part.replace(QUICK_ACTION, run))).join("");
  if (!rest.trim()) throw new Refusal(202, { commands_changes: {} });
  return rest.trim();
}

function placeOf(pull, position) {
  const { base_sha, start_sha, head_sha, old_path, new_path, old_line, new_line, line_range } = position;
  const known = pull.versions.some(
    (each) => each.base_sha === base_sha && each.start_sha === start_sha && each.head_sha === head_sha,
  );
  if (!known || position.position_type !== "text")
    throw new Refusal(400, { message: '400 Bad request - Note {:position=>["is incomplete"]}' });
  const diff = shownDiff(pull.repository.dir, base_sha, head_sha, new_path);
  const lines = diff && diff.oldPath === old_path ? diff.lines : [];
  const fits = (line) =>
    old_line === (line.sign === "+" ? undefined : line.old) && new_line === (line.sign === "-" ? undefined : line.new);
  if (!lines.some(fits)) throw badPosition("line_code");
  const hash = createHash("sha1").update(new_path).digest("hex");
  for (const end of line_range ? [line_range.start, line_range.end] : []) {
    const fitsEnd = (line) =>
      end.line_code === `${hash}_${line.old}_${line.new}` && end.type === (line.sign === "+" ? "new" : "old");
    if (!lines.some(fitsEnd)) throw badPosition("line_code");
  }
  const side = new_line ? "new" : "old";
  return {
    position,
    side,
    path: new_path,
    line: new_line ?? old_line,
    startLine: line_range?.start[`${side}_line`],
    commit: head_sha,
  };
}

/** The routes below a merge request. An array is sent in pages. */
export function noteRoutes(world, userJson) {
  const noteJson = ({ id, login, body, time, system = false }) => ({
    id,
    body,
    system,
    type: null,
    author: userJson(login),
    created_at: time,
    resolvable: false,
  });
  const threadJson = (thread) => ({
    id: thread.key,
    individual_note: false,
    notes: thread.notes.map((note) => ({
      ...noteJson(note),
      type: thread.path ? "DiffNote" : "DiscussionNote",
      resolvable: true,
      resolved: thread.resolvedBy !== null,
      resolved_by: thread.resolvedBy && userJson(thread.resolvedBy),
      ...(thread.path && {
        position: {
          old_line: null,
          new_line: null,
          ...(thread.position ?? {
            head_sha: thread.commit,
            old_path: thread.path,
            new_path: thread.path,
            new_line: thread.line,
          }),
        },
      }),
    })),
  });
  const discussions = (pull) => {
    const pushes = pull.versions
      .slice(1)
      .map((_, index) => ({ id: index + 1, login: pull.login, body: "added 1 commit", time: pull.time, system: true }));
    const single = [...pushes, ...pull.comments].map((note) => ({
      id: `single${note.id}`,
      individual_note: true,
      notes: [noteJson(note)],
    }));
    return [...single, ...pull.threads.map(threadJson)].sort((a, b) => a.notes[0].id - b.notes[0].id);
  };
  const notesOf = (pull) => [...pull.comments, ...pull.threads.flatMap((thread) => thread.notes)];
  const threadAt = ({ pull, params }) =>
    found(
      pull.threads.find((each) => each.key === params.discussion),
      "Discussion",
    );
  const add = (notes, { pull, who, body }) => {
    notes.push(world.note(who.login, afterQuickActions(pull, body.body)));
    return noteJson(notes.at(-1));
  };
  const edit = (notes, { pull, who, params, body }) => {
    const note = found(
      notes.find((each) => each.id === Number(params.note)),
      "Note",
    );
    if (note.login !== who.login) throw new Refusal(403, { message: "403 Forbidden" });
    return noteJson(Object.assign(note, { body: afterQuickActions(pull, body.body) }));
  };

  return {
    "GET /notes"({ pull, query }) {
      const notes = discussions(pull).flatMap((each) => each.notes);
      return notes.sort((a, b) => (query.get("sort") === "asc" ? a.id - b.id : b.id - a.id));
    },
    "POST /notes": (call) => add(call.pull.comments, call),
    "PUT /notes/{note}": (call) => edit(notesOf(call.pull), call),
    "GET /notes/{note}/award_emoji": ({ pull, params }) =>
      found(notesOf(pull).find((each) => each.id === Number(params.note))).reactions.map(({ id, login, vote }) => ({
        id,
        name: `thumbs${vote}`,
        user: userJson(login),
      })),
    "GET /discussions": ({ pull }) => discussions(pull),
    "POST /discussions"({ pull, who, body }) {
      const place = body.position ? placeOf(pull, body.position) : {};
      return threadJson(world.startThread(pull, who.login, afterQuickActions(pull, body.body), place));
    },
    "POST /discussions/{discussion}/notes": (call) => add(threadAt(call).notes, call),
    "PUT /discussions/{discussion}/notes/{note}": (call) => edit(threadAt(call).notes, call),
    "PUT /discussions/{discussion}"(call) {
      const { pull, who, body } = call;
      if (!pull.repository.writers.includes(who.login) && who.login !== pull.login)
        throw new Refusal(403, { message: "403 Forbidden" });
      return threadJson(Object.assign(threadAt(call), { resolvedBy: body.resolved ? who.login : null }));
    },
  };
}
