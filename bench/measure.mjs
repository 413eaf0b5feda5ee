// Times whole processes. The commands of one comparison take turns, so that a busy moment slows them all alike.
import { spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const GNU_TIME = "/usr/bin/time";
const hasGnuTime = spawnSync(GNU_TIME, ["--version"]).status === 0;

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * `prepare()` runs before the clock starts, and may give further arguments.
 * `talk(child)` may hold a conversation with the process, and end its input when that is over.
 */
async function once({ name, argv: fixed, cwd, env, codes = [0], prepare, talk }, home) {
  const argv = [...fixed, ...((await prepare?.()) ?? [])];
  const usage = join(home, "usage");
  const [program, ...args] = hasGnuTime ? [GNU_TIME, "-q", "-o", usage, "-f", "%M %U %S", ...argv] : argv;
  const start = performance.now();
  const child = spawn(program, args, { cwd, env: { PATH: process.env.PATH, HOME: home, ...env } });
  const [stdout, stderr, code] = await Promise.all([
    talk ? talk(child) : text(child.stdin.end() && child.stdout),
    text(child.stderr),
    new Promise((resolve, reject) => child.on("close", resolve).on("error", reject)),
  ]);
  const ms = performance.now() - start;
  if (!codes.includes(code)) throw new Error(`${name} exited with ${code}: ${stderr.slice(-2000)}`);
  const [kb, user, system] = hasGnuTime ? readFileSync(usage, "utf8").split(" ").map(Number) : [];
  return { ms, cpuMs: (user + system) * 1000, mb: kb / 1024, stdout };
}

/**
 * Medians of `runs` rounds, after one that warms the file cache. Memory is the peak of the largest process.
 * A command's `note(stdout)` says what it did, so that a run that did nothing cannot pass for a fast one.
 */
export async function compare(commands, { runs, home }) {
  const samples = commands.map(() => []);
  const notes = [];
  for (let round = 0; round <= runs; round++) {
    for (const [index, command] of commands.entries()) {
      const { stdout, ...sample } = await once(command, home);
      if (round > 0) samples[index].push(sample);
      notes[index] = command.note?.(stdout) ?? "";
    }
  }
  return commands.map(({ name }, index) => {
    const [ms, cpuMs, mb] = ["ms", "cpuMs", "mb"].map((key) => median(samples[index].map((each) => each[key])));
    return { name, ms, cpuMs, mb, note: notes[index] };
  });
}

/** A Markdown table. Each time is also given as a multiple of the first row's. */
export function table(rows) {
  const whole = (value) => (Number.isNaN(value) ? "" : Math.round(value).toLocaleString("en"));
  const lines = rows.map(({ name, ms, cpuMs, mb, note }) =>
    [name, whole(ms), (ms / rows[0].ms).toFixed(2), whole(cpuMs), whole(mb), note].join(" | "),
  );
  const head = ["Command | Wall, ms | Ratio | CPU, ms | Peak, MB | Work done", "--- | --: | --: | --: | --: | ---"];
  return [...head, ...lines].map((line) => `| ${line} |`).join("\n");
}
