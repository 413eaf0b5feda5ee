// The service's long runs, on loopback: npm run bench:service -- [intake|memory|crash-sqlite|crash-postgresql|scale]...
// Exits 1 if a target is missed. Memory is read from /proc, so that run needs Linux.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanUp, jobsAt, openWorld, SUPPORT_FILE, until } from "./service-world.mjs";

const round = (value) => Math.round(value * 100) / 100;
const posted = (service) => service.logged("Review posted").length;
const memoryOf = ({ child }, field) =>
  Math.round(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024);

async function intake() {
  const [rate, warmUp, seconds, flooded] = [1000, 3, 30, 2000];
  const world = await openWorld({ count: 150, modelMs: 2000, detached: true });
  // Each flooded pull request is pushed to every 2 s, so its job never comes due and this GitHub is never called.
  const service = world.start("all", [], { GITHUB_API_URL: `${world.forge.url}/hub/api/v3`, GITHUB_TOKEN: "unused" });
  const url = await service.started;
  for (const pull of world.pulls) await world.push(url, pull);
  await until(() => posted(service) >= 4, 2);
  const before = posted(service);
  const args = ["bench/service-load.mjs", SUPPORT_FILE, url, rate, warmUp + seconds, flooded].map(String);
  const all = await json(
    spawn(process.execPath, args, { detached: true, stdio: ["ignore", "pipe", "inherit"] }).stdout,
  );
  const [reviews, peakMb] = [posted(service) - before, memoryOf(service, "VmHWM")];
  await service.stop("SIGKILL");
  const database = new DatabaseSync(join(service.dataDir, "plumbline.db"));
  const { stored } = database.prepare("select count(*) as stored from jobs where forge = 'github'").get();
  const times = all
    .slice(rate * warmUp)
    .map(([, ms]) => ms)
    .sort((a, b) => a - b);
  const [p50, p99, max] = [0.5, 0.99, 1].map((share) => round(times[Math.ceil(times.length * share) - 1]));
  const refused = all.filter(([status]) => status !== 202).length;
  const met = p99 < 50 && refused === 0 && stored === flooded && reviews > 0;
  return { met, sent: all.length, refused, stored, p50, p99, max, reviews, peakMb };
}

async function memory() {
  const world = await openWorld({ count: 1000 });
  const service = world.start("all");
  const url = await service.started;
  for (const pull of world.pulls) await world.push(url, pull);
  const [started, rssMb] = [performance.now(), []];
  for (let count = 100; count <= world.pulls.length; count += 100) {
    await until(() => posted(service) >= count, 5);
    rssMb.push(memoryOf(service, "VmRSS"));
  }
  const [peakMb, reviews] = [memoryOf(service, "VmHWM"), world.finished().length];
  const seconds = Math.round((performance.now() - started) / 1000);
  return { met: peakMb < 256 && reviews === 1000, reviews, seconds, peakMb, rssMb };
}

async function crash(store) {
  const KILLS = 20;
  const world = await openWorld({ count: 200, modelMs: 300, store });
  const roles = store === "sqlite" ? ["all"] : ["intake", "worker", "worker", "worker"];
  const start = (index) => world.start(`process${index}`, ["--role", roles[index], "--debounce", "200ms"]);
  const services = roles.map((_, index) => start(index));
  let acknowledged = 0;
  // Webhooks keep just ahead of the reviews, so that kills hit the intake too. One without a 202 is sent again.
  const sending = (async () => {
    for (const pull of world.pulls) {
      await until(() => acknowledged - world.finished().length < 30, 5);
      await until(async () => world.push(await services[0].started.catch(() => ""), pull), 2);
      acknowledged++;
    }
  })();
  const kills = roles.map(() => 0);
  for (let kill = 0; kill < KILLS; kill++) {
    await until(() => world.finished().length >= kill * 9, 5);
    await sleep(Math.random() * 1500);
    const victim = Math.floor(Math.random() * roles.length);
    await services[victim].stop("SIGKILL");
    services[victim] = start(victim);
    kills[victim]++;
  }
  await sending;
  const url = await services[0].started;
  await until(() => jobsAt(url).then(({ waiting, running }) => waiting + running === 0), 10);
  // One summary, and one thread each for the model's finding and the rule's.
  const counts = world.pulls
    .map(world.forge.pullOf)
    .map(({ comments, threads }) => comments.length + threads.flatMap(({ notes }) => notes).length);
  const lost = acknowledged - world.finished().length;
  const [doubled, short] = [counts.filter((count) => count > 3).length, counts.filter((count) => count < 3).length];
  const { failed } = await jobsAt(url);
  return { met: lost + doubled + short + failed === 0, acknowledged, kills, lost, doubled, short, failed };
}

async function scale() {
  const perMinute = [];
  for (const workers of [1, 3]) {
    const world = await openWorld({ count: workers * 12, modelMs: 20_000, store: "postgresql" });
    const url = await world.start("intake", ["--role", "intake", "--debounce", "1ms"]).started;
    for (let index = 0; index < workers; index++) {
      const own = await world.start(`worker${index}`, ["--role", "worker"]).started;
      await until(async () => (await fetch(`${own}/health`)).ok, 1);
    }
    const started = performance.now();
    for (const pull of world.pulls) await world.push(url, pull);
    await until(() => world.finished().length === world.pulls.length, 5);
    perMinute.push(round((world.pulls.length * 60_000) / (performance.now() - started)));
    if (workers === 1) await cleanUp();
  }
  const ratio = round(perMinute[1] / perMinute[0]);
  return { met: ratio >= 2.7, perMinute, ratio };
}

const RUNS = {
  intake,
  memory,
  "crash-sqlite": () => crash("sqlite"),
  "crash-postgresql": () => crash("postgresql"),
  scale,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RUNS);
const unknown = names.find((name) => !Object.hasOwn(RUNS, name));
if (unknown) throw new Error(`There is no run named ${unknown}. Choose from ${Object.keys(RUNS).join(", ")}.`);
let missed = false;
for (const name of names) {
  const loadBefore = loadavg()[0];
  const result = await RUNS[name]().finally(cleanUp);
  const machine = { node: process.version, cores: availableParallelism(), load: [loadBefore, loadavg()[0]] };
  console.log(JSON.stringify({ name, ...result, ...machine }));
  missed ||= !result.met;
}
process.exit(missed ? 1 : 0);
