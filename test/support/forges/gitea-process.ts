import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { request } from "node:http";
import { tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);
const CACHE = fileURLToPath(new URL("../../../.tools/cache", import.meta.url));
export const PASSWORD = "only-for-tests";
/** Name, account and scopes. */
const TOKENS = [
  ["maintainer", "maintainer", "all"],
  ["outsider", "outsider", "all"],
  ["bot", "plumbline", "write:repository,write:issue,read:user"],
  ["readOnly", "plumbline", "read:repository,read:issue,read:user"],
];
// Gitea refuses to run as root.
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

const settings = (dir, url) => `RUN_MODE = prod
WORK_PATH = ${dir}
[server]
PROTOCOL = http+unix
HTTP_ADDR = ${dir}/http.sock
ROOT_URL = ${url}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[repository]
DEFAULT_BRANCH = main
[api]
; Fewer than the client asks for, as a server is free to give.
MAX_RESPONSE_ITEMS = 10
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
`;

/** Migrating and making accounts takes seconds, so it is done once and the database is kept. */
async function seedDatabase(program, dir, gitea) {
  const { size, mtimeMs } = fs.statSync(program);
  const key = createHash("sha256")
    .update(JSON.stringify([size, mtimeMs, TOKENS]))
    .digest("hex");
  const kept = join(CACHE, `gitea-${key.slice(0, 16)}.json`);
  const database = join(dir, "data", "gitea.db");
  if (fs.existsSync(kept)) {
    const { tokens, files } = JSON.parse(fs.readFileSync(kept, "utf8"));
    fs.mkdirSync(dirname(database));
    for (const [suffix, bytes] of files) fs.writeFileSync(database + suffix, bytes, "base64");
    return tokens;
  }
  await gitea("migrate");
  for (const name of new Set(TOKENS.map(([, login]) => login))) {
    await gitea(
      "admin",
      "user",
      "create",
      "--username",
      name,
      "--password",
      PASSWORD,
      "--email",
      `${name}@example.invalid`,
      "--must-change-password=false",
    );
  }
  const tokens = {};
  for (const [name, login, scopes] of TOKENS) {
    const { stdout } = await gitea(
      "admin",
      "user",
      "generate-access-token",
      "-u",
      login,
      "-t",
      name,
      "--scopes",
      scopes,
      "--raw",
    );
    tokens[name] = stdout.trim().split("\n").at(-1);
  }
  const files = ["", "-wal"]
    .filter((suffix) => fs.existsSync(database + suffix))
    .map((suffix) => [suffix, fs.readFileSync(database + suffix, "base64")]);
  // Several runs may get here at once. Each file is whole, so any may win.
  fs.mkdirSync(CACHE, { recursive: true });
  fs.writeFileSync(`${kept}.${process.pid}`, JSON.stringify({ tokens, files }));
  fs.renameSync(`${kept}.${process.pid}`, kept);
  return tokens;
}

/** A Gitea of its own, in a scratch folder and on a Unix socket, so that parallel runs compete for no port. */
export async function startGiteaProcess(installed, url) {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "plumbline-gitea-")));
  const source = fs.realpathSync(installed);
  const handOver = async () => OWNER.uid && (await run("chown", ["-Rh", `${OWNER.uid}:${OWNER.gid}`, dir]));
  const options = {
    ...OWNER,
    cwd: dir,
    env: { HOME: dir, USER: OWNER.uid ? "nobody" : userInfo().username, PATH: process.env.PATH },
  };
  // The checkout may be in a folder that only root can enter.
  const reachable = await run("test", ["-x", source], { ...OWNER, cwd: "/" }).catch(() => null);
  const program = reachable ? source : join(dir, "gitea");
  if (!reachable) fs.copyFileSync(source, program);
  const config = ["-c", join(dir, "app.ini")];
  fs.writeFileSync(config[1], settings(dir, url));
  await handOver();
  const tokens = await seedDatabase(source, dir, (...args) => run(program, [...args, ...config], options));
  await handOver();

  // The shell ends the group when its input closes, so that a killed test run leaves no server behind.
  const script = '("$@" || kill -9 0) & read -r _; kill -9 0';
  const child = spawn("sh", ["-c", script, "sh", program, "web", ...config], { ...options, detached: true });
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log = (log + chunk).slice(-4000)));

  const send = async ({ method, url: path, headers, bytes }) => {
    const { "transfer-encoding": _, ...rest } = headers;
    const outgoing = request({ socketPath: join(dir, "http.sock"), method, path, headers: rest, agent: false });
    const [response] = await once(outgoing.end(bytes), "response");
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  };
  while ((await send({ method: "GET", url: "/api/healthz", headers: {} }).catch(() => null))?.status !== 200) {
    if (child.signalCode) throw new Error(`Gitea did not start:\n${log}`);
    await sleep(50);
  }
  return {
    tokens,
    send,
    async stop() {
      child.stdin.end();
      await exited;
      fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
