import { onTestFinished, vi } from "vitest";
import { scratch } from "./repository.ts";
import { spawnService } from "./service-process.ts";

const QUICK = ["--debounce", "50ms", "--retry-delay", "50ms", "--sweep-every", "never"];

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 50 });

/** Runs the built `plumbline serve` until the test ends, with short waits and no sweep unless `args` say otherwise. */
export async function startService({ env, args = [], dataDir = scratch(), databaseUrl = "" }) {
  const service = spawnService({
    env: { PLUMBLINE_DATABASE_URL: databaseUrl, ...env },
    args: [...QUICK, ...args],
    dataDir,
  });
  onTestFinished(({ task }) => {
    if (task.result?.state === "fail") console.error(service.logs);
    return service.stop("SIGKILL");
  });
  const url = await service.started;
  const health = async () => (await fetch(`${url}/health`)).json();
  const deliver = async (request) => {
    const response = await fetch(`${url}/webhook`, request);
    return { status: response.status, ...(await response.json()) };
  };
  /** Resolves when no job waits or runs, to their counts. */
  const idle = () =>
    eventually(async () => {
      const { jobs } = await health();
      if (jobs.waiting + jobs.running > 0) throw new Error(`Still at work: ${JSON.stringify(jobs)}`);
      return jobs;
    });
  return { ...service, url, dataDir, health, deliver, idle, handle: (request) => deliver(request).then(idle) };
}
