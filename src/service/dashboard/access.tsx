import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { getCookie } from "hono/cookie";
import { serialize } from "hono/utils/cookie";
import { LoginPage } from "./pages/login.tsx";
import { type Dashboard, fieldsOf, pageOf, problem, returnTo } from "./request.tsx";
import { ATTEMPTS, gateFor, SESSION_SECONDS } from "./session.ts";

const COOKIE = "plumbline_session";

/** The socket's, since anyone can write a forwarding header. */
function addressOf(c: Context): string {
  return (c.env as Partial<HttpBindings> | undefined)?.incoming?.socket.remoteAddress ?? "";
}

/** With no Path, the browser takes the dashboard's folder as it sees it, whatever prefix a proxy has added. */
function keepSession(c: Context, session: string, maxAge: number): void {
  const secure = /^https/i.test(c.req.header("x-forwarded-proto") ?? c.req.header("origin") ?? c.req.url);
  c.header("set-cookie", serialize(COOKIE, session, { httpOnly: true, sameSite: "Lax", secure, maxAge }));
}

function refusal(c: Context, result: "missing" | "wrong" | "limited", back: string): Response | Promise<Response> {
  if (result === "limited") c.header("retry-after", String(ATTEMPTS.windowMs / 1000));
  else c.header("www-authenticate", 'Bearer realm="Plumbline"');
  return c.html(<LoginPage result={result} back={back} />, result === "limited" ? 429 : 401);
}

/** Signing in and out. Routes added after these are reached only with the token. */
export function accessRoutes(token: string): Hono<Dashboard> {
  const gate = gateFor(token);
  return new Hono<Dashboard>()
    .post("*", async (c, next) => {
      const site = c.req.header("sec-fetch-site") ?? "same-origin";
      return site === "same-origin" || site === "none" ? next() : problem(c, 403, "That form came from another site.");
    })
    .post("/login", async (c) => {
      const fields = await fieldsOf(c);
      const result = gate.tryToken(fields.token ?? "", addressOf(c));
      if (result !== "right") return refusal(c, result, returnTo(fields.back));
      keepSession(c, gate.newSession(), SESSION_SECONDS);
      return c.redirect(returnTo(fields.back), 303);
    })
    .use(async (c, next) => {
      const session = getCookie(c, COOKIE) ?? "";
      const posted = c.req.method === "POST" ? await fieldsOf(c) : null;
      if (gate.isSession(session)) {
        c.set("formKey", gate.formKey(session));
        if (!posted || gate.isFormKey(session, posted.key ?? "")) return next();
        return problem(c, 403, "That form is out of date. Load its page again.");
      }
      // A browser never adds this header by itself, so such a request needs no form key.
      const bearer = /^Bearer (.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
      const result = bearer === undefined ? "missing" : gate.tryToken(bearer, addressOf(c));
      return result === "right" ? next() : refusal(c, result, returnTo(posted ? posted.back : pageOf(c)));
    })
    .get("/login", (c) => c.redirect("overview"))
    .post("/logout", (c) => {
      keepSession(c, "", 0);
      return c.redirect("overview", 303);
    });
}
