// The commands that are timed. A peer's is null unless its program is on PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { writeOut } from "./corpus.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const LIBRARY = new URL("../dist/index.js", import.meta.url).href;

const isOnPath = (program) => process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));

export const emptyNode = { name: "`node -e 0`", argv: [process.execPath, "-e", "0"] };

export const plumbline = (name, cwd, args, more) => ({ name, cwd, argv: [process.execPath, CLI, ...args], ...more });

export function reportNote(stdout) {
  const { files, violations, suggestions } = JSON.parse(stdout);
  return `${files.length} files, ${violations.length + suggestions.length} findings`;
}

export function review(name, { dir, base, head }, flags, more) {
  const args = ["review", "--base", base, "--head", head, "--format", "json", ...flags];
  return plumbline(name, dir, args, { codes: [0, 1], note: reportNote, ...more });
}

export function libraryReview(name, { dir, base, head }, rules) {
  const request = JSON.stringify({ target: { kind: "range", base, head }, rules });
  const script = `import { review } from "${LIBRARY}"; console.log(JSON.stringify(await review(${request})));`;
  return { name, cwd: dir, argv: [process.execPath, "--input-type=module", "-e", script], note: reportNote };
}

/** From the start of the process to its exit, with the handshake and one `tools/list` between. */
export function mcpToolList(cwd) {
  const talk = async ({ stdin, stdout }) => {
    const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
    send({ id: 1, method: "initialize", params });
    let tools;
    for await (const line of createInterface(stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === 1)
        for (const next of [{ method: "notifications/initialized" }, { id: 2, method: "tools/list" }]) send(next);
      if (id === 2) [tools] = [result.tools, stdin.end()];
    }
    return `${tools.length} tools`;
  };
  return plumbline("`mcp`, to the answer to `tools/list`", cwd, ["mcp"], { talk, note: (text) => text });
}

export function semgrep(change, rules, folder) {
  if (!isOnPath("semgrep")) return null;
  const flags = [
    "--metrics=off",
    "--disable-version-check",
    "--no-git-ignore",
    "--x-ignore-semgrepignore-files",
    "--json",
  ];
  const note = (stdout) => `${JSON.parse(stdout).results.length} matches in whole files`;
  return {
    name: "Semgrep",
    cwd: writeOut(change, folder),
    argv: ["semgrep", "scan", ...flags, "--config", rules, "."],
    note,
  };
}

export function astGrepAndDiff(change, rules, folder) {
  if (!isOnPath("ast-grep")) return null;
  const script = 'git diff "$1" "$2" >/dev/null && cd "$3" && ast-grep scan --rule "$4" --json=stream .';
  const argv = ["sh", "-c", script, "sh", change.base, change.head, writeOut(change, folder), rules];
  const note = (stdout) => `${stdout.split("\n").length - 1} matches in whole files`;
  return { name: "ast-grep CLI and `git diff`", cwd: change.dir, argv, note };
}

export function openCodeReview({ dir, base, head }, endpoint) {
  if (!isOnPath("opencodereview")) return null;
  const model = {
    OCR_LLM_PROTOCOL: "openai",
    OCR_LLM_URL: `${endpoint.url}/chat/completions`,
    OCR_LLM_MODEL: "scripted",
  };
  return {
    name: "open-code-review",
    argv: ["opencodereview", "review", "--repo", dir, "--from", base, "--to", head, "--format", "json"],
    env: { ...model, OCR_LLM_TOKEN: "dummy", OCR_NO_UPDATE: "1" },
    note: (stdout) => `${JSON.parse(stdout).comments?.length ?? 0} findings, ${endpoint.spent()}`,
  };
}
