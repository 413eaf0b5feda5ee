// The commands that are timed. A peer's is null unless its program is on PATH.
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { git, writeOut } from "./corpus.mjs";
import { DEFECT } from "./endpoint.mjs";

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

/** From the start of the server to its exit, with the handshake and `converse(request)` between. */
function mcp(name, cwd, flags, converse, more) {
  const talk = async ({ stdin, stdout }) => {
    const lines = createInterface(stdout)[Symbol.asyncIterator]();
    const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    let id = 0;
    const request = async (method, params) => {
      send({ id: ++id, method, params });
      const { result, error } = JSON.parse((await lines.next()).value);
      if (error || result.isError) throw new Error(`${name} failed: ${JSON.stringify(error ?? result)}`);
      return result;
    };
    const clientInfo = { name: "bench", version: "1" };
    await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    send({ method: "notifications/initialized" });
    const call = async (tool, input) =>
      (await request("tools/call", { name: tool, arguments: input })).structuredContent;
    return converse({ request, call }).finally(() => stdin.end());
  };
  return plumbline(name, cwd, ["mcp", ...flags], { talk, note: (text) => text, ...more });
}

export function mcpToolList(cwd) {
  const converse = async ({ request }) => `${(await request("tools/list")).tools.length} tools`;
  return mcp("MCP, to the answer to `tools/list`", cwd, [], converse);
}

export function mcpReview({ dir, base, head }, rules) {
  return mcp("MCP", dir, ["--rules", rules], async ({ call }) => {
    const { report } = await call("start_review", { base, head, reviewer: "rules", wait_seconds: 50 });
    return `${report.status}, first page`;
  });
}

/** `pullRequest()` gives the URL, and `then(call, url)` does the work. */
export function mcpOnForge(name, cwd, flags, env, pullRequest, then) {
  let url;
  const prepare = async () => {
    url = await pullRequest();
  };
  return mcp(name, cwd, ["--allow-write", ...flags], ({ call }) => then(call, url), { env, prepare });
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

/** `tool` is `review`, which writes one comment, or `improve`, which writes suggestions on lines. */
export function prAgent(tool, change, endpoint) {
  if (!isOnPath("pr-agent")) return null;
  const diff = `${change.dir}.diff`;
  writeFileSync(diff, `${git(change.dir, ["diff", change.base, change.head])}\n`);
  const env = {
    OPENAI__KEY: "dummy",
    OPENAI__API_BASE: endpoint.url,
    CONFIG__MODEL: "openai/scripted",
    CONFIG__FALLBACK_MODELS: "[]",
    CONFIG__CUSTOM_MODEL_MAX_TOKENS: "128000",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    TIKTOKEN_CACHE_DIR: process.env.TIKTOKEN_CACHE_DIR,
    // The endpoint refuses to be a proxy, so nothing leaves the machine.
    HTTPS_PROXY: new URL(endpoint.url).origin,
  };
  return {
    name: `PR-Agent \`${tool}\``,
    cwd: change.dir,
    argv: ["pr-agent", "--diff-file", diff, tool],
    env,
    note: (stdout) => `${stdout.includes(DEFECT) ? "findings" : "no finding"}, ${endpoint.spent()}`,
  };
}
