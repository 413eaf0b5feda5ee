// What the service's benchmarks share: the tests' fake GitLab with real git repositories, and a scripted model.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const PULLS_A_REPOSITORY = 25;
const SUPPORT = [
  "forges/front",
  "forges/gitlab",
  "model-endpoint",
  "outside-program",
  "postgres-process",
  "service-process",
];
const cleanUps = [];

// The support files end their servers through vitest; here they last until exit.
export const SUPPORT_FILE = resolve("node_modules/.cache/plumbline-bench.mjs");
await build({
  stdin: {
    contents: [...SUPPORT.map((name) => `support/${name}`), "service/shop"]
      .map((name) => `export * from "./test/${name}.ts";`)
      .join("\n"),
    resolveDir: ".",
  },
  outfile: SUPPORT_FILE,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  alias: { vitest: "data:text/javascript,export const onTestFinished = () => {}" },
});
const support = await import(pathToFileURL(SUPPORT_FILE));

export async function cleanUp() {
  for (const step of cleanUps.splice(0).reverse()) await step();
}

for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => cleanUp().finally(() => process.exit(1)));

export async function until(condition, minutes) {
  const deadline = Date.now() + minutes * 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Not finished within ${minutes} minutes`);
    await sleep(100);
  }
}

const commit = (branch, files, parent) =>
  [
    `commit refs/heads/${branch}\ncommitter Bench <bench@example.invalid> 1700000000 +0000\ndata 6\nChange`,
    ...(parent ? [`from refs/heads/${parent}`] : []),
    ...Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}`),
    "",
  ].join("\n");

/** Three files and about 120 lines, unlike any other's. The model finds one defect, and a rule blocks one line. */
function changeFor(name) {
  const prices = Array.from(
    { length: 40 },
    (_, n) => `export function ${name}Price${n}(count) {\n  return count * ${n};\n}\n`,
  );
  return { ...support.BUGGY, "src/run.ts": `eval(${name});\n`, "src/prices.ts": prices.join("") };
}

/**
 * `count` open pull requests. The model takes `modelMs` over each request. `detached` gives the service a session of its
 * own, as a supervisor does: Linux can share the CPU out by session.
 */
export async function openWorld({ count, modelMs = 0, store = "sqlite", detached = false }) {
  const root = mkdtempSync(join(tmpdir(), "plumbline-bench-"));
  cleanUps.push(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const front = await support.startFront((request) => {
    front.reset();
    return forge.answer(request);
  });
  const forge = await support.startGitLab(front.origin);
  cleanUps.push(forge.stop, front.close);
  const model = await support.modelEndpoint(async (request) => {
    model.requests.length = 0;
    await sleep(modelMs);
    return support.findsBug(request);
  });
  const pulls = [];
  while (pulls.length < count) {
    const repository = forge.createRepository(`app${pulls.length}`);
    const branches = Array.from(
      { length: Math.min(PULLS_A_REPOSITORY, count - pulls.length) },
      (_, n) => `work${pulls.length + n}`,
    );
    const input = [commit("main", support.BASE), ...branches.map((name) => commit(name, changeFor(name), "main"))].join(
      "",
    );
    execFileSync("git", ["fast-import", "--quiet"], { cwd: forge.repositories.get(repository).dir, input });
    for (const branch of branches) {
      const fields = { branch, title: "Change the cart", description: "", draft: false, labels: [] };
      pulls.push({
        forge: "gitlab",
        repository,
        number: forge.openPull({ repository, headRepository: repository, ...fields }),
      });
    }
  }
  const env = { PATH: process.env.PATH, HOME: root, ...forge.env(forge.tokens.bot), ...model.env };
  if (store === "postgresql") {
    const program = support.outsideProgram("postgres");
    if (!program) throw new Error("Install PostgreSQL with .ci/install/postgresql.sh");
    const server = await support.startPostgres(program);
    cleanUps.push(server.stop);
    env.PLUMBLINE_DATABASE_URL = await server.database();
  }

  return {
    pulls,
    forge,
    /** The built command with its defaults, but with no sweep to make up for a lost job. */
    start(name, args = [], extra = {}) {
      const dataDir = join(root, name);
      mkdirSync(dataDir, { recursive: true });
      const cli = resolve("dist/cli.js");
      const service = support.spawnService({
        env: { ...env, ...extra },
        args: ["--sweep-every", "never", ...args],
        dataDir,
        cli,
        detached,
      });
      service.started.catch(() => {});
      cleanUps.push(() => service.stop("SIGKILL"));
      return { ...service, dataDir };
    },
    /** Whether the push was acknowledged. */
    async push(url, pull) {
      const response = await fetch(`${url}/webhook`, support.pushed(pull)).catch(() => null);
      await response?.body.cancel();
      return response?.status === 202;
    },
    /** The pull requests that have their verdict. */
    finished: () =>
      pulls.filter((pull) => {
        const { head, repository } = forge.pullOf(pull);
        return repository.statuses.findLast(({ sha }) => sha === head)?.description.startsWith("Changes needed");
      }),
  };
}

export async function jobsAt(url) {
  return (await (await fetch(`${url}/health`)).json()).jobs;
}
