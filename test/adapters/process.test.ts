import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runProcess } from "../../src/adapters/process.ts";
import { scratch } from "../support/repository.ts";

const options = (extra = {}) => ({
  cwd: scratch(),
  env: { PATH: process.env.PATH },
  signal: new AbortController().signal,
  ...extra,
});
const shell = (script, extra) => runProcess("sh", ["-c", script], options(extra));
const isAlive = async (pid) => /^[^Z]/.test((await shell(`ps -o stat= -p ${Number(pid)}`)).stdout.trim());

test("gives the exit code and both outputs, and inherits no environment", async () => {
  const result = await shell('cat; echo "[$HOME]" >&2; exit 3', { input: "账单" });
  expect(result).toMatchObject({ code: 3, stdout: "账单", stderr: "[]\n", timedOut: false, overflowed: false });
});

test("names a program that is not installed", async () => {
  await expect(runProcess("no-such-program", [], options())).rejects.toThrow(/Could not start no-such-program/);
});

test("ends a program that prints too much", async () => {
  const result = await shell("yes", { maxBytes: 1000 });
  expect([result.overflowed, result.bytes.length]).toEqual([true, 1000]);
});

test("ends a program at its timeout", async () => {
  expect(await shell("sleep 50 & wait", { timeoutMs: 50 })).toMatchObject({ code: null, timedOut: true });
});

test("leaves nothing running once the program exits", async () => {
  const { stdout } = await shell("sleep 50 & echo $!");
  expect(await isAlive(stdout)).toBe(false);
});

test("ends the whole group on abort, and rejects with the reason", async () => {
  const controller = new AbortController();
  const cwd = scratch();
  const running = shell("sleep 50 & echo $! > tmp; mv tmp pid; wait", { cwd, signal: controller.signal });
  await vi.waitUntil(() => existsSync(join(cwd, "pid")), 20_000);
  controller.abort(new Error("stopped"));
  await expect(running).rejects.toThrow("stopped");
  expect(await isAlive(readFileSync(join(cwd, "pid"), "utf8"))).toBe(false);
});
