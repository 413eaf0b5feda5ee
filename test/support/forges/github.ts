import { generateKeyPairSync, verify } from "node:crypto";
import { createWorld, pageOf, Refusal } from "./fake-world.ts";
import { json } from "./front.ts";
import { found, repositoryJson, repositoryRoutes, userJson } from "./github-routes.ts";
import { checkRequest } from "./github-spec.ts";

const BOT = "github-actions[bot]";
const HOUR_MS = 3_600_000;
const notForApps = () => new Refusal(403, { message: "Resource not accessible by integration" });

/** A fake GitHub Enterprise Server. The bot's token is an Actions token; `appEnv()` signs in as an App instead. */
export function startGitHub(origin) {
  const world = createWorld({ url: origin, owner: "acme", bot: BOT, gitRef: (number) => `refs/pull/${number}/head` });
  const app = { id: "4242", slug: "plumbline-app", keys: null, permissions: null, tokens: [] };
  const all = () => [...world.repositories.values()];
  const memberOf = (who) =>
    all()
      .filter((each) => each.writers.includes(who.login))
      .map(repositoryJson);
  const asUser = (answer) => (call) => {
    if (call.who.login.endsWith("[bot]")) throw notForApps();
    return answer(call.who);
  };

  const appRoutes = {
    "GET /app": () => ({ slug: app.slug }),
    "GET /app/installations": () => [{ id: 7, suspended_at: null }],
    "GET /repos/{owner}/{repo}/installation": ({ params }) =>
      found(world.repositories.get(`${params.owner}/${params.repo}`)) && { id: 7 },
    "POST /app/installations/{installation_id}/access_tokens"({ body }) {
      const only = body.repositories && found(world.repositories.get(`acme/${body.repositories[0]}`));
      const permissions = body.permissions ?? app.permissions;
      const expires = Date.now() + HOUR_MS;
      const login = `${app.slug}[bot]`;
      for (const each of all()) if (each.writers.includes(BOT)) each.writers.push(login);
      const token = world.grant(login, {
        only,
        expires,
        writes: permissions.pull_requests === "write",
        pushes: permissions.contents === "write",
      });
      app.tokens.push(token);
      return { token, permissions, expires_at: new Date(expires).toISOString() };
    },
  };
  const routes = {
    ...appRoutes,
    "GET /user": asUser((who) => userJson(who.login)),
    "GET /user/repos": asUser(memberOf),
    "GET /installation/repositories": ({ who }) => Object.assign(memberOf(who), { field: "repositories" }),
    ...repositoryRoutes(world),
  };
  const patterns = Object.keys(routes).map((route) => [
    route,
    new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
  ]);

  const checkJwt = (authorization = "") => {
    const [header, payload, signature = ""] = authorization.replace("Bearer ", "").split(".");
    const signed =
      app.keys &&
      verify("sha256", Buffer.from(`${header}.${payload}`), app.keys.publicKey, Buffer.from(signature, "base64url"));
    const { iss, iat, exp } = signed ? JSON.parse(Buffer.from(payload, "base64url")) : {};
    const now = Date.now() / 1000;
    if (!(String(iss) === app.id && iat <= now && exp > now && exp <= now + 600)) {
      throw new Refusal(401, { message: "A JSON web token could not be decoded" });
    }
  };

  const answerApi = async ({ method, url, headers, body }) => {
    const { pathname, searchParams: query } = new URL(url, origin);
    if (!headers["user-agent"])
      throw new Refusal(403, { message: "Please make sure your request has a User-Agent header" });
    const who = world.grantOf(headers.authorization);
    const unknown = () =>
      new Refusal(401, { message: headers.authorization ? "Bad credentials" : "Requires authentication" });
    if (pathname === "/api/graphql") {
      if (!who) throw unknown();
      return json(200, await (await import("./github-graphql.ts")).answerGraphql(world, who, body));
    }
    const line = `${method} ${pathname.replace(/^\/api\/v3/, "")}`;
    const [route, pattern] = found(patterns.find(([, each]) => each.test(line)));
    const params = Object.fromEntries(
      Object.entries(pattern.exec(line).groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]),
    );
    const repository = all().find((each) => each.name.toLowerCase() === `${params.owner}/${params.repo}`.toLowerCase());
    if (route in appRoutes) checkJwt(headers.authorization);
    else {
      if (!who && (headers.authorization || method !== "GET" || !params.repo)) throw unknown();
      if (params.repo) found(repository && (who ? (who.only ?? repository) === repository : !repository.hidden));
      if (method !== "GET" && !who.writes) throw notForApps();
    }
    checkRequest(route, query, body);
    const pull = () =>
      found(repository.pulls.find((each) => each.number === Number(params.pull_number ?? params.issue_number)));
    const result = routes[route]({ who, params, body, repository, pull });
    const scopes = who?.scopes === undefined ? {} : { "x-oauth-scopes": who.scopes };
    if (!Array.isArray(result))
      return json(method === "POST" && !route.endsWith("/reviews") ? 201 : 200, result, scopes);
    const { items, next } = pageOf(result, query, 30);
    const link = next ? { link: `<${origin}${pathname}?page=${next}>; rel="next"` } : {};
    return json(200, result.field ? { total_count: result.length, [result.field]: items } : items, link);
  };

  return {
    ...world.harness,
    answer: world.answering(answerApi),
    tokens: {
      maintainer: world.grant("maintainer", { scopes: "repo" }),
      outsider: world.grant("outsider", { scopes: "repo" }),
      bot: world.grant(BOT),
      readOnly: world.grant(BOT, { writes: false }),
    },
    env: (token) => ({ GITHUB_API_URL: `${origin}/api/v3`, GITHUB_TOKEN: token }),
    page: ({ repository, number }) => `${origin}/${repository}/pull/${number}`,
    appEnv(permissions = { contents: "write", pull_requests: "write", statuses: "write" }) {
      app.keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
      app.permissions = permissions;
      const key = app.keys.privateKey.export({ type: "pkcs1", format: "pem" });
      return { GITHUB_API_URL: `${origin}/api/v3`, GITHUB_APP_ID: app.id, GITHUB_APP_PRIVATE_KEY: key };
    },
    revokeAppTokens() {
      for (const token of app.tokens.splice(0)) Object.assign(world.grantOf(`Bearer ${token}`) ?? {}, { expires: 0 });
    },
    leavePendingReview(id, path, line, body) {
      const pull = () => world.harness.pullOf(id);
      routes["POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews"]({
        pull,
        who: { login: BOT },
        body: { comments: [{ path, line, body }] },
      });
    },
  };
}
