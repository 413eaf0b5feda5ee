import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** Requests that set a test up carry this header. They are neither recorded nor disturbed. */
export const STAGEHAND = "x-test-stagehand";

export const json = (status, value, headers = {}) => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: value === undefined ? "" : JSON.stringify(value),
});

function describe({ method, url, headers, bytes }) {
  const body = bytes.length > 0 && headers["content-type"]?.includes("json") ? JSON.parse(bytes) : null;
  const reads = method === "GET" || body?.query?.startsWith("query") || url.endsWith("/access_tokens");
  const when = !url.includes("/api/") ? "git" : reads ? "read" : "write";
  return { method, path: url, headers, body, when };
}

/**
 * The loopback address of a forge under test. It records what Plumbline sends and injects faults; `answer(request)`
 * is the forge behind it.
 */
export async function startFront(answer) {
  const requests = [];
  const writes = [];
  const faults = [];

  const respond = async (request) => {
    const seen = describe(request);
    if (request.headers[STAGEHAND]) return answer({ ...request, body: seen.body });
    requests.push(seen);
    if (seen.when === "write") writes.push(seen);
    const fault = faults.find((each) => each.times > 0 && each.when === seen.when && each.path.test(seen.path));
    if (!fault || fault.after-- > 0) return answer({ ...request, body: seen.body });
    fault.times--;
    await fault.before?.();
    if (fault.status === undefined) return answer({ ...request, body: seen.body });
    if (fault.stored) await answer({ ...request, body: seen.body });
    const headers = { ...fault.headers, ...(fault.retryAfter !== undefined && { "retry-after": fault.retryAfter }) };
    return json(fault.status, { message: fault.message ?? "Injected failure" }, headers);
  };

  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => null);
    if (!bytes) return;
    const { status, headers, body } = await respond({
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      bytes,
    });
    if (status === 0) response.destroy();
    else response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests,
    writes,
    /**
     * Disturbs the next `times` requests of one kind (`read`, `write` or `git`) whose path matches, letting `after` of
     * them through first. `status: 0` drops the connection; `stored` lets the forge take the request all the same.
     * `before` runs first, and with no `status` is all that happens.
     */
    inject(fault) {
      faults.push({ when: "write", path: /./, times: 1, after: 0, ...fault });
    },
    reset() {
      for (const list of [requests, writes, faults]) list.length = 0;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
