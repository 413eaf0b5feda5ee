import { mkdtemp, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../../core/host.ts";
import { runClaudeCode } from "../../agents/claude-code-cli.ts";
import { Failure, httpFailure } from "../failure.ts";
import type { Call, Completion, Endpoint, Transport } from "../transport.ts";

export function connect({ model }: Endpoint, env: Environment): Transport {
  return async (call) => {
    await using dir = await mkdtempDisposable(join(env.TMPDIR || tmpdir(), "plumbline-claude-"));
    return await complete(call, model, dir.path, env);
  };
}

async function complete(call: Call, model: string, dir: string, env: Environment): Promise<Completion> {
  // A file, because an argument is limited in size and is visible to the machine's other users.
  const systemFile = join(dir, "system.txt");
  await writeFile(systemFile, call.system);
  const args = [
    ...["--tools", "", "--system-prompt-file", systemFile, "--max-turns", "1"],
    ...(call.dialect.mode === "schema" ? ["--json-schema", JSON.stringify(call.question.schema)] : []),
    ...(model ? [`--model=${model}`] : []),
  ];
  const result = await runClaudeCode(args, {
    cwd: await mkdtemp(join(dir, "empty-")),
    env,
    // Retries are ours, so that they are counted and bounded, and its temporary files are removed with ours.
    settings: { CLAUDE_CODE_MAX_RETRIES: "0", TMPDIR: dir },
    input: call.turns.map(({ role, text }) => (role === "user" ? text : `Your reply was:\n${text}`)).join("\n\n"),
    signal: call.signal,
  });
  const { failure, text, structured, promptTokens, replyTokens } = result;
  if (failure === "no-login") throw new Failure("no-login", text);
  if (failure === "error") throw result.status ? httpFailure(result.status, text) : new Failure("outage", text);
  // At the turn limit the model has not given a valid answer, and the empty text has it asked once more.
  const reply = structured === undefined ? (failure ? "" : text) : JSON.stringify(structured);
  return { text: reply, finish: "complete", finishReason: "stop", promptTokens, replyTokens, tokens: [] };
}
