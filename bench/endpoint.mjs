// An OpenAI-compatible endpoint on loopback that takes a second for each request, and finds one defect in each reading.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const DELAY_MS = 1000;
const DEFECT = "The result is used before it is checked";

/** Its findings name something to look up, so that each costs a round of verification too. */
function plumblineReply(purpose, prompt) {
  if (purpose === "merge") return { same: [], summary: "Adds checks." };
  if (purpose === "guidelines") return { breaches: [] };
  if (purpose === "verify") {
    const claims = [...prompt.matchAll(/^## Claim (\d+)/gm)];
    return {
      verdicts: claims.map(([, claim]) => ({ claim: Number(claim), verdict: "holds", evidence: null, check: [] })),
    };
  }
  const [, path, line, quote] = /^### (\S+) \(modified\)$(?:\n(?!###).*)*?\n\+(\d+) (.*\w{4}.*)/m.exec(prompt) ?? [];
  const words = { title: DEFECT, detail: "An empty value gets through.", priority: "P1", category: "correctness" };
  const check = quote?.match(/\w{4,}/g).slice(-1);
  const findings = path
    ? [{ path, line: Number(line), quote, ...words, certainty: "likely", check, fix: null, also: [] }]
    : [];
  return { findings, notes: [], summary: "Adds checks.", praise: null };
}

const toolCall = (name, input) => ({
  content: null,
  tool_calls: [{ id: `call-${name}`, type: "function", function: { name, arguments: JSON.stringify(input) } }],
});

/** The shortest path through open-code-review's agent that has a finding: it reads no file and searches nothing. */
function peerMessage({ messages, tools = [] }, prompt, fileCount) {
  const offers = (name) => tools.some((tool) => tool.function.name === name);
  if (offers("approve_all_comments")) return toolCall("approve_all_comments", {});
  if (!offers("task_done")) {
    return {
      content: JSON.stringify([{ label: "all", files: Array.from({ length: fileCount }, (_, index) => index) }]),
    };
  }
  if (messages.some(({ role }) => role === "tool")) return toolCall("task_done", { state: "DONE" });
  const [, path, code] = /^\+\+\+ b\/(.+)[\s\S]*?\n\+(?!\+\+)(.*\w{4}.*)/m.exec(prompt) ?? [];
  const comment = { path, content: DEFECT, existing_code: code, category: "bug", severity: "high" };
  return toolCall("code_comment", { path, comments: [comment] });
}

/** `spent()` says what was asked since it was last called. */
export async function startEndpoint(fileCount) {
  let [requests, characters] = [0, 0];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests++;
    characters += JSON.stringify([body.messages, body.tools, body.response_format]).length;
    const { content } = body.messages.find(({ role }) => role === "user");
    const prompt = typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
    const purpose = body.response_format?.json_schema?.name;
    const message = purpose
      ? { content: JSON.stringify(plumblineReply(purpose, prompt)) }
      : peerMessage(body, prompt, fileCount);
    const choice = {
      index: 0,
      message: { role: "assistant", ...message },
      finish_reason: message.tool_calls ? "tool_calls" : "stop",
    };
    await sleep(DELAY_MS);
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ id: "1", object: "chat.completion", created: 1, model: body.model, choices: [choice] }),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const spent = () => {
    const text = `${requests} requests, ${Math.round(characters / 1000)} KB of prompts`;
    [requests, characters] = [0, 0];
    return text;
  };
  return { url: `http://127.0.0.1:${server.address().port}/v1`, spent, close: () => server.close() };
}
