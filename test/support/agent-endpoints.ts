import { jsonServer, sendJson } from "./loopback.ts";

function sendEvents(response, events, named) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(
    events.map((each) => `${named ? `event: ${each.type}\n` : ""}data: ${JSON.stringify(each)}\n\n`).join(""),
  );
}

function responseItem(reply, id) {
  if (reply.custom) return { type: "custom_tool_call", call_id: `call_${id}`, name: reply.custom, input: reply.input };
  if (!reply.tool)
    return {
      type: "message",
      role: "assistant",
      id: `msg_${id}`,
      content: [{ type: "output_text", text: reply.text }],
    };
  const { tool: name, namespace, input } = reply;
  return { type: "function_call", call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(input) };
}

/**
 * OpenAI's Responses API on loopback, for the real Codex CLI. `handler({body, step, tools})` returns `{text}`,
 * `{tool, input, namespace?}` for a function, `{custom, input}` for a free-form tool such as `apply_patch`, or
 * `{status, message}`. `step` counts the model's earlier tool calls.
 */
export async function responsesEndpoint(handler) {
  const key = ["dummy", "openai", "key"].join("-");
  const requests = [];
  const url = await jsonServer(async ({ method, path, headers, body }, response) => {
    const fail = (status, message) => sendJson(response, status, { error: { type: "invalid_request_error", message } });
    if (method !== "POST" || path !== "/v1/responses") return fail(404, "Not found");
    if (headers.authorization !== `Bearer ${key}`) return fail(401, "Incorrect API key provided");
    const step = body.input.filter(({ type }) => /_call$/.test(type)).length;
    const request = { body, headers, step, tools: (body.tools ?? []).map(({ name, type }) => name ?? type) };
    const id = requests.push(request);
    const reply = await handler(request);
    if (reply.status) return fail(reply.status, reply.message);
    const usage = { input_tokens: 10, output_tokens: 7, total_tokens: 17 };
    const events = [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item: responseItem(reply, id) },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ];
    sendEvents(response, events, true);
  });
  return { url, key, requests, env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key } };
}

/** The Gemini API on loopback, for the real Gemini CLI. `handler` is as above, without `custom` and `namespace`. */
export async function geminiEndpoint(handler) {
  const key = ["dummy", "gemini", "key"].join("-");
  const requests = [];
  const url = await jsonServer(async ({ method, path, headers, body }, response) => {
    const fail = (code, message) => sendJson(response, code, { error: { code, message, status: "INVALID_ARGUMENT" } });
    if (method !== "POST" || !/^\/v1beta\/models\/[^/]+:streamGenerateContent/.test(path))
      return fail(404, "Not found");
    if (headers["x-goog-api-key"] !== key) return fail(400, "API key not valid. Please pass a valid API key.");
    const step = body.contents.filter(({ role }) => role === "model").length;
    const tools = (body.tools ?? []).flatMap(({ functionDeclarations = [] }) =>
      functionDeclarations.map(({ name }) => name),
    );
    const request = { body, headers, step, tools };
    requests.push(request);
    const reply = await handler(request);
    if (reply.status) return fail(reply.status, reply.message);
    const part = reply.tool ? { functionCall: { name: reply.tool, args: reply.input } } : { text: reply.text };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    sendEvents(
      response,
      [{ candidates, usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 7, totalTokenCount: 17 } }],
      false,
    );
  });
  return { url, key, requests, env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key } };
}
