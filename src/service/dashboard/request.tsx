import type { Context } from "hono";
import { Layout } from "./layout.tsx";
import { Empty } from "./parts.tsx";
import { link, type Visit } from "./visit.ts";

export interface Dashboard {
  readonly Variables: { readonly formKey?: string };
}

const PARAMETERS = ["id", "repository", "forge", "source", "rule", "shadow", "state", "days", "page"];

export function pageOf(c: Context): string {
  const query = Object.fromEntries(PARAMETERS.map((name) => [name, c.req.query(name)]));
  return link(c.req.path.slice(c.req.path.lastIndexOf("/") + 1), query);
}

/** Only a page of the dashboard is returned to. */
export function returnTo(given: string | undefined): string {
  return given && /^[a-z]+(\?[\w%&=+*.-]*)?(#[\w-]+)?$/.test(given) ? given : "overview";
}

export async function fieldsOf(c: Context): Promise<Partial<Record<string, string>>> {
  return Object.fromEntries(new URLSearchParams(await c.req.text()));
}

export function visitOf(c: Context<Dashboard>): Visit {
  const repository = c.req.query("repository")?.trim().toLowerCase() ?? "";
  return { formKey: c.get("formKey") ?? "", here: pageOf(c), repository };
}

export function problem(c: Context<Dashboard>, status: 400 | 403 | 404, text: string): Response | Promise<Response> {
  const title = status === 404 ? "Not found" : "Nothing was changed";
  const page = (
    <Layout title={title} visit={visitOf(c)}>
      <Empty title={text}>
        <a href="overview">Go to the overview</a>
      </Empty>
    </Layout>
  );
  return c.html(page, status);
}
