import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { CLI } from "./cli.ts";
import { claim, reviewer } from "./replies.ts";
import { repository, scratch } from "./repository.ts";

export const RULES = `rules:
  - id: no-console
    name: The console is used
    priority: P0
    triggers: [{ type: regex, pattern: 'console\\.log' }]
    actions: [{ type: comment, content: Use the logger. }, { type: block }]
`;
export const BASE = { ".review-rules.yaml": RULES, "src/cart.ts": "export function last(items) {\n  return 0;\n}\n" };
export const HEAD = {
  "src/cart.ts": "export function last(items) {\n  return items[items.length].price;\n}\nconsole.log(last);\n",
};

/** A branch that breaks a blocking rule, and has the defect of `claim()`. */
export function shop(base = {}) {
  const repo = repository({ ...BASE, ...base });
  repo.commit(HEAD);
  return repo;
}

export const findsDefect = reviewer(() => [claim()]);

/** The answers to a page of questions, from a handler that `modelEndpoint` would also take. */
export function answersTo({ questions, formats }, handler = findsDefect) {
  return questions.map(({ id, format, prompt }) => {
    const { instructions } = formats.find((each) => each.id === format);
    return { id, answer: handler({ purpose: format.replace(/-\w+$/, ""), system: instructions, prompt }) };
  });
}

/** A PATH on which `plumbline` is the built command. */
export function pathWithPlumbline() {
  const bin = scratch();
  writeFileSync(join(bin, "plumbline"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`);
  chmodSync(join(bin, "plumbline"), 0o755);
  return `${bin}${delimiter}${process.env.PATH}`;
}

/** The official client, on the built server. It checks each result against the tool's output schema. */
export async function connect({ dir, env }, args = [], clientOptions = {}) {
  const client = new Client({ name: "tester", version: "1.0.0" }, clientOptions);
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", ...args], cwd: dir, env }),
  );
  onTestFinished(async () => {
    expect(faults).toEqual([]);
    await client.close();
  });
  const { tools } = await client.listTools();
  const raw = (name, input = {}, options = undefined) => client.callTool({ name, arguments: input }, options);
  const call = async (name, input = {}, options = undefined) => {
    const { isError, content, structuredContent } = await raw(name, input, options);
    const { text } = content[0] as { text: string };
    expect(isError, text).toBeFalsy();
    expect(Buffer.byteLength(text)).toBeLessThan(40_000);
    const result = JSON.parse(text);
    expect(result).toEqual(structuredContent);
    return result;
  };
  return {
    client,
    tools,
    call,
    /** The text of a result that must be an error. */
    async refusal(name, input = {}) {
      const { isError, content } = await raw(name, input);
      expect(isError, JSON.stringify(content)).toBe(true);
      return (content[0] as { text: string }).text;
    },
    /** Starts a review, and answers until it is done. */
    async review(input = {}, handler = findsDefect) {
      let now = await call("start_review", input);
      while (now.state !== "done") {
        const { review } = now;
        now = await (now.state === "running"
          ? call("get_review", { review })
          : call("answer_questions", { review, answers: answersTo(now, handler) }));
      }
      return now;
    },
  };
}
