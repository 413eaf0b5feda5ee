// Usage: npm run bench -- [SUITE…] [--repo DIR] [--runs N] [--keep DIR]. docs/benchmarks.md gives the method.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { generatedRepository, git, realRepository } from "./corpus.mjs";
import { compare, table } from "./measure.mjs";
import { surveyOf, writeRules } from "./rules.mjs";
import { SUITES } from "./suites.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { repo: { type: "string" }, runs: { type: "string", default: "9" }, keep: { type: "string" } },
});
const runs = Number(values.runs);
if (!(runs >= 1) || positionals.some((name) => !Object.hasOwn(SUITES, name))) {
  console.error(`Usage: npm run bench -- [${Object.keys(SUITES).join(" | ")}]… [--repo DIR] [--runs N] [--keep DIR]`);
  process.exit(2);
}

const given = (path) => resolve(process.env.INIT_CWD ?? ".", path);
const scratch = values.keep ? given(values.keep) : mkdtempSync(join(tmpdir(), "plumbline-bench-"));
try {
  const home = join(scratch, "home");
  mkdirSync(home, { recursive: true });
  const repository = values.repo
    ? realRepository(given(values.repo))
    : generatedRepository(join(scratch, "repository"), "node_modules");
  const survey = surveyOf(repository);
  const rules = writeRules(survey, 50, join(scratch, "50"));
  console.log(
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, ${git(".", ["--version"])}`,
  );
  for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
    for await (const { title, commands, slow } of SUITES[name]({ repository, survey, rules, scratch })) {
      const rows = await compare(commands.filter(Boolean), { runs: slow ? Math.ceil(runs / 3) : runs, home });
      console.log(`\n### ${title}\n\n${table(rows)}`);
    }
  }
} finally {
  if (!values.keep) rmSync(scratch, { recursive: true, force: true });
}
