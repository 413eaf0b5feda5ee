import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";

// PostgreSQL refuses to run as root.
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real PostgreSQL on loopback, in a scratch folder. `database()` makes an empty database and gives its URL. */
export async function startPostgres(program) {
  const bin = dirname(realpathSync(program));
  const dir = mkdtempSync(join(tmpdir(), "plumbline-postgres-"));
  if (OWNER.uid) chownSync(dir, OWNER.uid, OWNER.gid);
  const options = { ...OWNER, cwd: dir, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  await promisify(execFile)(join(bin, "initdb"), ["-D", dir, "-U", "test", "-A", "trust", "-E", "UTF8", "-N"], options);
  const port = await freePort();
  const args = ["-D", dir, "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const server = spawn(join(bin, "postgres"), args, { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const urlOf = (name) => `postgres://test@127.0.0.1:${port}/${name}`;
  const query = async (text) => {
    const client = new pg.Client(urlOf("postgres"));
    await client.connect();
    return client.query(text).finally(() => client.end());
  };
  while (!(await query("select 1").catch(() => null))) {
    if (server.exitCode !== null) throw new Error(`PostgreSQL exited with ${server.exitCode}`);
    await sleep(100);
  }
  let made = 0;
  return {
    query,
    async database() {
      const name = `test${++made}`;
      await query(`create database ${name}`);
      return urlOf(name);
    },
    async stop() {
      server.kill("SIGQUIT");
      await exited;
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
