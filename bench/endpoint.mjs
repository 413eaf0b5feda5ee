// An OpenAI-compatible endpoint on loopback that takes a second for each request, and finds one defect in each reading.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { estimateTokenCount } from "tokenx";
import { stringify } from "yaml";

const DELAY_MS = 1000;
export const DEFECT = "The result is used before it is checked";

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
function openCodeReviewMessage({ messages, tools = [] }, prompt, fileCount) {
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

/** PR-Agent names the form of its reply in its system prompt. Null for another tool's request. */
function prAgentReply(system, prompt) {
  const [, relevant_file] = /^## File: '(.+)'/m.exec(prompt) ?? [];
  if (system.includes("key_issues_to_review")) {
    const issue = { relevant_file, issue_header: "Possible bug", issue_content: DEFECT, start_line: 1, end_line: 1 };
    return { review: { key_issues_to_review: [issue], security_concerns: "No" } };
  }
  if (!system.includes("code_suggestions")) return null;
  const scored = { suggestion_summary: DEFECT, relevant_lines_start: 1, relevant_lines_end: 1, suggestion_score: 8 };
  const code = /^\+(.*\w{4}.*)/m.exec(prompt)?.[1];
  const made = { existing_code: code, improved_code: `${code} `.repeat(2), suggestion_content: DEFECT };
  const suggestion = system.includes("suggestion_score")
    ? { ...scored, why: DEFECT }
    : { ...made, language: "text", one_sentence_summary: DEFECT, label: "possible bug" };
  return { code_suggestions: [{ relevant_file, ...suggestion }] };
}

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text).join("\n");

function messageFor(body, fileCount) {
  const [system, prompt] = ["system", "user"].map((role) =>
    textOf(body.messages.find((each) => each.role === role) ?? {}),
  );
  const purpose = body.response_format?.json_schema?.name;
  if (purpose) return { content: JSON.stringify(plumblineReply(purpose, prompt)) };
  const yaml = prAgentReply(system, prompt);
  return yaml ? { content: stringify(yaml) } : openCodeReviewMessage(body, prompt, fileCount);
}

/** Messages, tool definitions and the reply's schema, by the same estimate for every tool. */
function tokensIn({ messages, tools, response_format }) {
  const structures = JSON.stringify([tools, response_format, messages.flatMap((each) => each.tool_calls ?? [])]);
  return estimateTokenCount([...messages.map(textOf), structures].join("\n"));
}

/** `spent()` says what was asked since it was last called. */
export async function startEndpoint(fileCount) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    bodies.push(body);
    const message = messageFor(body, fileCount);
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
    const tokens = bodies.reduce((sum, body) => sum + tokensIn(body), 0);
    return `${bodies.splice(0).length} requests, ${tokens.toLocaleString("en")} prompt tokens`;
  };
  return { url: `http://127.0.0.1:${server.address().port}/v1`, spent, close: () => server.close() };
}
