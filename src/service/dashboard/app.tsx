import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Store } from "../store/store.ts";
import { accessRoutes } from "./access.tsx";
import { actionRoutes } from "./actions.ts";
import { ICON, STYLE } from "./assets.ts";
import { pageRoutes } from "./pages.tsx";
import { type Dashboard, problem } from "./request.tsx";

const LARGEST_FORM = 16_384;
/** There is no script at all, so none can be smuggled in. */
const HEADERS = {
  "content-security-policy":
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

/** To be mounted at `/dashboard`. */
export function createDashboard({ store, token }: { readonly store: Store; readonly token: string }): Hono<Dashboard> {
  return new Hono<Dashboard>()
    .use(bodyLimit({ maxSize: LARGEST_FORM }), async (c, next) => {
      for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
      if (c.req.path.endsWith("/dashboard")) return c.redirect("dashboard/overview");
      if (c.req.path.endsWith("/dashboard/")) return c.redirect("overview");
      // From a deeper folder, no relative link would lead anywhere.
      if (/\/dashboard\/.*\//.test(c.req.path))
        return c.redirect(`../${c.req.path.split("/").at(-2)?.replace(/\W/g, "")}`);
      return next();
    })
    .get("/style.css", (c) => c.body(STYLE, 200, { "content-type": "text/css; charset=utf-8" }))
    .get("/icon.svg", (c) => c.body(ICON, 200, { "content-type": "image/svg+xml" }))
    .route("/", accessRoutes(token))
    .route("/", pageRoutes(store))
    .route("/", actionRoutes(store))
    .all("*", (c) => problem(c, 404, "There is no such page."));
}
