import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { createFetch } from "../../src/adapters/http.ts";
import { urlReader } from "../../src/app/read-url.ts";
import { jsonServer, listen } from "../support/loopback.ts";
import { modelEndpoint } from "../support/model-endpoint.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { closedQuestion, modelWith, YES } from "../support/questions.ts";
import { scratch } from "../support/repository.ts";

const openssl = outsideProgram("openssl");

async function proxy() {
  const seen = [];
  const server = createServer((incoming, response) => {
    const { url, method, headers } = incoming;
    seen.push(url);
    incoming.pipe(
      request(url, { method, headers }, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))).on(
        "error",
        () => response.destroy(),
      ),
    );
  }).on("connect", ({ url, headers }, socket) => {
    seen.push(`CONNECT ${atob(headers["proxy-authorization"].split(" ")[1])}`);
    const target = connect(Number(url.split(":")[1]), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    socket
      .on("error", () => {})
      .pipe(target.on("error", () => {}))
      .pipe(socket);
  });
  return { seen, address: `127.0.0.1:${await listen(server)}` };
}

it("sends a model's traffic through HTTP_PROXY, except for NO_PROXY", async () => {
  const { seen, address } = await proxy();
  const { options, url } = await modelEndpoint(() => YES);
  for (const env of [{ HTTP_PROXY: address }, { http_proxy: `http://${address}`, NO_PROXY: "127.0.0.1" }]) {
    expect(await (await modelWith(options, env)).ask(closedQuestion())).toMatchObject({ ok: true });
  }
  expect(seen).toEqual([`${url}/chat/completions`]);
});

it("replaces Node's own limit on a silent server, behind a proxy too", async () => {
  const silent = await jsonServer(() => {});
  const envs = [{}, { HTTP_PROXY: (await proxy()).address }];
  await Promise.all(envs.map((env) => expect(createFetch(env, 50)(silent)).rejects.toThrow(/Headers Timeout/)));
});

it.skipIf(!openssl)("trusts a private CA through an HTTPS proxy only when told to", async () => {
  const dir = scratch();
  const [key, cert, bundle] = ["key.pem", "cert.pem", "http.mjs"].map((name) => join(dir, name));
  const flags = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=DNS:localhost";
  execFileSync(openssl, [...flags.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const port = await listen(
    createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => response.end("hello")),
  );
  const { seen, address } = await proxy();
  // Node reads NODE_EXTRA_CA_CERTS only as it starts. The bundle is split, as the product's is.
  buildSync({
    entryPoints: ["src/adapters/http.ts"],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    outdir: dir,
    outExtension: { ".js": ".mjs" },
  });
  const script = `import(process.argv[1]).then((http) => http.createFetch(process.env)("https://localhost:${port}")).then((r) => r.text(), (e) => e.message).then(console.log)`;
  const run = async (env) =>
    (
      await promisify(execFile)(process.execPath, ["-e", script, bundle], {
        env: { HTTPS_PROXY: `http://me:pw@${address}`, ...env },
      })
    ).stdout;
  expect(await run({})).toMatch(/Could not reach https:\/\/localhost:\d+: self.signed certificate/);
  expect(await run({ NODE_EXTRA_CA_CERTS: cert })).toBe("hello\n");
  expect(new Set(seen)).toEqual(new Set(["CONNECT me:pw"]));
});

describe("reading a rule's URL", () => {
  const reader = (hosts, timeoutMs) =>
    urlReader({ env: { PLUMBLINE_ALLOWED_HOSTS: hosts }, signal: new AbortController().signal }, timeoutMs);

  async function site() {
    const paths = [];
    const origin = await jsonServer(({ path }, response) => {
      paths.push(path);
      if (path.startsWith("/to/")) response.writeHead(302, { location: path.slice(4) }).end();
      if (path === "/loop") response.writeHead(302, { location: "/loop" }).end();
      if (path === "/page") response.end("\uFEFF规则");
      if (path === "/gone") response.writeHead(404).end();
      if (path === "/large") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("x".repeat(300_000)));
      if (path === "/slow") response.write("a start");
    });
    return { origin, paths, host: new URL(origin).host };
  }

  it("reads a listed host once, in any form of entry", async () => {
    const { origin, host, paths } = await site();
    for (const entry of [host, "127.0.0.1", ` ${origin.toUpperCase()}/ ,`]) {
      const read = reader(entry);
      expect([await read(`${origin}/page`), await read(`${origin}/page`)]).toEqual(["规则", "规则"]);
    }
    expect(paths).toHaveLength(3);
  });

  it("calls no other host, directly or by redirect", async () => {
    const [listed, other] = [await site(), await site()];
    const read = reader(listed.host);
    await expect(reader(undefined)(`${other.origin}/page`)).rejects.toThrow(/not in PLUMBLINE_ALLOWED_HOSTS/);
    await expect(read(`${other.origin}/page`)).rejects.toThrow(/not in PLUMBLINE_ALLOWED_HOSTS/);
    await expect(read(`${listed.origin}/to/${other.origin}/page`)).rejects.toThrow(/redirect.*not in PLUMBLINE/);
    await expect(read(`http://${listed.host}@${other.host}/page`)).rejects.toThrow(/user name/);
    await expect(read("data:,text")).rejects.toThrow(/Only http/);
    expect(other.paths).toEqual([]);
    expect(await reader(`${listed.host},${other.host}`)(`${listed.origin}/to/${other.origin}/page`)).toBe("规则");
  });

  it.each([
    ["/gone", /answered 404/],
    ["/loop", /more than 5 times/],
    ["/large", /more than 256 KB/],
    ["/slow", /within 0.2 s/],
  ])("fails on %s", async (path, message) => {
    const { origin, host } = await site();
    await expect(reader(host, path === "/slow" ? 200 : undefined)(origin + path)).rejects.toThrow(message);
  });
});
