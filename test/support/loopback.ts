import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Starts `server` on a free loopback port until the running test ends. Returns the port. */
export async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

/** An HTTP server whose `handle({method, path, headers, body}, response)` gets parsed JSON. Returns its origin. */
export async function jsonServer(handle) {
  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => "");
    const { method, url: path, headers } = request;
    try {
      await handle({ method, path, headers, body: sent ? JSON.parse(sent) : null }, response);
    } catch (error) {
      // A fault in a script must fail its test, not pass for an outage.
      response.destroy();
      throw error;
    }
  });
  return `http://127.0.0.1:${await listen(server)}`;
}

export function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}
