import { jsonServer, sendJson } from "./loopback.ts";

const SCRIPTED = Symbol("scripted");

/** An HTTP response as it stands. A `body` that is not a string is sent as JSON. */
export function raw(status, body = "", headers = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return { [SCRIPTED]: (response) => response.writeHead(status, headers).end(text) };
}

/** A completion with this exact text. `choice` overrides fields such as `finish_reason` and `logprobs`. */
export function says(content, choice = {}) {
  return {
    [SCRIPTED]: (response, { system, prompt, body }) =>
      sendJson(response, 200, {
        id: "chatcmpl-1",
        object: "chat.completion",
        created: 1,
        model: body.model,
        choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop", ...choice }],
        usage: {
          prompt_tokens: Math.ceil((system.length + prompt.length) / 4),
          completion_tokens: Math.ceil((content ?? "").length / 4),
        },
      }),
  };
}

/** A JSON reply in which the model gives the value of `property` this probability. */
export function measured(value, property, probability) {
  const text = JSON.stringify(value);
  const start = text.indexOf(`"${property}":`) + property.length + 3;
  const end = start + JSON.stringify(value[property]).length;
  const content = [text.slice(0, start), text.slice(start, end), text.slice(end)].map((token, index) => ({
    token,
    logprob: index === 1 ? Math.log(probability) : -0.5,
    top_logprobs: [],
  }));
  return says(text, { logprobs: { content } });
}

/** Never answers. */
export function hang() {
  return { [SCRIPTED]: () => {} };
}

/**
 * An OpenAI-compatible endpoint on loopback, closed when the running test ends.
 * `handler({purpose, system, prompt, body, headers, path})` returns, or resolves to, the JSON value that the model
 * answers with, or one of `raw`, `says`, `measured` and `hang`. `purpose` is the schema's name.
 * Select it with `env` (variables), `args` (flags) or `options` (for `openModel`).
 */
export async function modelEndpoint(handler) {
  const requests = [];
  const origin = await jsonServer(async ({ method, path, headers, body }, response) => {
    if (method !== "POST" || !path.split("?")[0].endsWith("/chat/completions")) {
      return sendJson(response, 404, { error: { message: `No route for ${method} ${path}` } });
    }
    const textOf = (role) => body.messages.find((message) => message.role === role)?.content ?? "";
    const purpose = body.response_format?.json_schema?.name ?? null;
    const request = { purpose, system: textOf("system"), prompt: textOf("user"), body, headers, path };
    requests.push(request);
    const reply = await handler(request);
    (reply?.[SCRIPTED] ?? says(JSON.stringify(reply) ?? "")[SCRIPTED])(response, request);
  });
  const url = `${origin}/v1`;
  return {
    url,
    requests,
    env: { PLUMBLINE_MODEL: url, PLUMBLINE_MODEL_NAME: "scripted" },
    args: ["--model", url, "--model-name", "scripted"],
    options: { model: url, modelName: "scripted" },
  };
}
