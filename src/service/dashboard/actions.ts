import { type Context, Hono } from "hono";
import * as z from "zod";
import { forgeKind } from "../../core/review.ts";
import { amendFinding } from "../learning/outcomes.ts";
import type { ProposalRow } from "../store/schema.ts";
import type { Store } from "../store/store.ts";
import { type Dashboard, fieldsOf, problem, returnTo } from "./request.tsx";

const named = z.object({ id: z.string().min(1) });
const marked = named.extend({
  forge: forgeKind,
  repository: z.string(),
  number: z.coerce.number().pipe(z.int32()),
  label: z.enum(["right", "wrong", "none"]),
});

/** `act` says whether it found what the form names. */
function action<Fields>(
  schema: z.ZodType<Fields>,
  gone: string,
  act: (fields: Fields) => Promise<boolean>,
): (c: Context<Dashboard>) => Promise<Response> {
  return async (c) => {
    const fields = await fieldsOf(c);
    const { data, error } = schema.safeParse(fields);
    if (error) return problem(c, 400, `The form's field "${String(error.issues[0]?.path[0])}" is missing or wrong.`);
    return (await act(data)) ? c.redirect(returnTo(fields.back), 303) : problem(c, 404, gone);
  };
}

function download(c: Context, name: string, type: string, text: string): Response {
  const headers = { "content-type": `${type}; charset=utf-8`, "content-disposition": `attachment; filename="${name}"` };
  return c.body(text, 200, headers);
}

export function actionRoutes({ db, queue }: Store): Hono<Dashboard> {
  const move = (from: ProposalRow["state"], state: ProposalRow["state"]): ReturnType<typeof action> =>
    action(named, `That proposal is no longer ${from}.`, async ({ id }) => {
      const { numUpdatedRows } = await db
        .updateTable("proposals")
        .set({ state, updated_at: Date.now() })
        .where((eb) => eb.and({ id, state: from }))
        .executeTakeFirst();
      return numUpdatedRows > 0;
    });
  const retry = action(named, "That job has been retried or has finished since.", ({ id }) => queue.retry(id));
  const mark = action(marked, "That finding is no longer kept.", ({ id, label, ...pull }) =>
    amendFinding(db, pull, id, { label: label === "none" ? null : label }),
  );
  return new Hono<Dashboard>()
    .post("/retry", retry)
    .post("/mark", mark)
    .post("/reject", move("open", "rejected"))
    .post("/restore", move("rejected", "open"))
    .get("/patch", async (c) => {
      const query = db.selectFrom("proposals").select(["id", "patch"]);
      const row = await query.where("id", "=", c.req.query("id") ?? "").executeTakeFirst();
      if (!row) return problem(c, 404, "There is no such proposal.");
      return download(c, `plumbline-${row.id}.patch`, "text/x-diff", row.patch);
    })
    .get("/report", async (c) => {
      const query = db.selectFrom("reviews").select(["id", "report"]);
      const row = await query.where("id", "=", c.req.query("id") ?? "").executeTakeFirst();
      if (!row) return problem(c, 404, "There is no such review.");
      return download(c, `plumbline-${row.id}.json`, "application/json", row.report);
    });
}
