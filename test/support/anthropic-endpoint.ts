import { jsonServer, sendJson } from "./loopback.ts";

const UNSUPPORTED = /"(minimum|maximum|minLength|maxLength|maxItems)":/;

/** What the Messages API would refuse in a request, as `[status, type, message]`. */
function refusal({ headers, body }, key) {
  if (headers["x-api-key"] !== key && headers.authorization !== `Bearer ${key}`) {
    return [401, "authentication_error", "invalid x-api-key"];
  }
  const blocks = body.messages.flatMap(({ content }) => content);
  const problem = [
    !headers["anthropic-version"] && "anthropic-version: header is required",
    !body.max_tokens && "max_tokens: Field required",
    headers["anthropic-version"] >= "2026-10-21" &&
      "temperature" in body &&
      "temperature: Extra inputs are not permitted",
    UNSUPPORTED.test(JSON.stringify(body.output_config?.format ?? {})) && "output_config.format.schema: no bounds",
    blocks.some((block) => block.text?.trim() === "") && "messages: text content blocks must be non-empty",
    JSON.stringify(body).split('"cache_control":').length > 5 &&
      "A maximum of 4 blocks with cache_control may be provided",
  ].find(Boolean);
  return problem && [400, "invalid_request_error", problem];
}

function stream(response, { content: [block], stop_reason, ...message }) {
  const isText = block.type === "text";
  const delta = isText
    ? { type: "text_delta", text: block.text }
    : { type: "input_json_delta", partial_json: JSON.stringify(block.input) };
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...(isText ? { text: "" } : { input: {} }) } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: message.usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

/**
 * Anthropic's Messages API on loopback, streaming or not, for the SDK and for the real Claude Code CLI.
 * `handler({body, headers, step, tools})` returns `{text}`, `{tool, input}` or `{status, type, message}`, and may add
 * `stopReason`. `step` counts the model's earlier turns in this conversation, so a script is `({step}) => steps[step]`.
 * `tools` names those on offer. Select it with `env`.
 */
export async function anthropicEndpoint(handler) {
  const key = ["dummy", "anthropic", "key"].join("-");
  const requests = [];
  const url = await jsonServer(async ({ method, path, headers, body }, response) => {
    const fail = (status, type, message) => sendJson(response, status, { type: "error", error: { type, message } });
    if (method !== "POST" || path.split("?")[0] !== "/v1/messages") return fail(404, "not_found_error", "Not found");
    const step = body.messages.filter(({ role }) => role === "assistant").length;
    const request = { body, headers, step, tools: (body.tools ?? []).map(({ name }) => name) };
    requests.push(request);
    const refused = refusal(request, key);
    if (refused) return fail(...refused);
    const reply = await handler(request);
    if (reply.status) return fail(reply.status, reply.type, reply.message);
    const id = requests.indexOf(request);
    const message = {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: body.model,
      content: [
        reply.tool
          ? { type: "tool_use", id: `toolu_${id}`, name: reply.tool, input: reply.input }
          : { type: "text", text: reply.text },
      ],
      stop_reason: reply.stopReason ?? (reply.tool ? "tool_use" : "end_turn"),
      stop_sequence: null,
      usage: { input_tokens: 10, cache_creation_input_tokens: 20, cache_read_input_tokens: 70, output_tokens: 7 },
    };
    return body.stream ? stream(response, message) : sendJson(response, 200, message);
  });
  return { url, key, requests, env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } };
}
