// Each suite yields comparisons: a title and the commands, of which the first is the yardstick for the rest.
import { join } from "node:path";
import {
  astGrepAndDiff,
  emptyNode,
  libraryReview,
  mcpReview,
  mcpToolList,
  openCodeReview,
  plumbline,
  prAgent,
  reportNote,
  review,
  semgrep,
} from "./commands.mjs";
import { COMMITS, changeBetween, checkOut, cloned, importCommits } from "./corpus.mjs";
import { startEndpoint } from "./endpoint.mjs";
import { forge } from "./forge.mjs";
import { writeMetricRule, writeRules } from "./rules.mjs";

const byRules = (name, change, rules) => review(name, change, ["--rules", rules.plumbline]);

function* start({ repository: { dir } }) {
  const flag = (name) => plumbline(`\`${name}\``, dir, [name]);
  yield { title: "Start-up", commands: [emptyNode, flag("--version"), flag("--help"), mcpToolList(dir)] };
}

function* bySize(sizes, { repository, rules, scratch }) {
  for (const size of sizes) {
    const change = repository.changeOf(size);
    const folder = join(scratch, `files-${size}`);
    const ours = [
      byRules("Command", change, rules),
      libraryReview("Library", change, rules.plumbline),
      mcpReview(change, rules.plumbline),
    ];
    const title = `${change.count} files, 50 rules`;
    yield { title, slow: size > 150, commands: [emptyNode, ...ours, astGrepAndDiff(change, rules.astGrep, folder)] };
    const peer = size === 12 && semgrep(change, rules.semgrep, folder);
    if (peer) yield { title: `${title}, beside Semgrep`, slow: true, commands: [ours[0], peer] };
  }
}

const small = (world) => bySize([2, 12], world);
const large = (world) => bySize([150, 3000], world);

function* growth({ repository, survey, rules, scratch }) {
  const files = [300, 3000].map(repository.changeOf).map((change) => byRules(`${change.count} files`, change, rules));
  yield { title: "Ten times the files", slow: true, commands: files };

  const many = writeRules(survey, 500, join(scratch, "500"));
  for (const change of [12, 150].map(repository.changeOf)) {
    const commands = [byRules("50 rules", change, rules), byRules("500 rules", change, many)];
    yield { title: `Ten times the rules, on ${change.count} files`, commands };
  }

  const dir = join(scratch, "one-file");
  const family = { id: "typescript", grammars: [] };
  const oneRule = writeRules({ family, globs: ["*.ts"], calls: ["legacy.load"] }, 1, dir);
  const added = (name, functions, calls) => {
    const body = (index) =>
      `  const row = ${index < calls ? "legacy" : "store"}.load(id, ${index});\n  return row.total;`;
    const text = Array.from(
      { length: functions },
      (_, at) => `export function total${at}(id: string) {\n${body(at)}\n}\n\n`,
    );
    importCommits(dir, [
      ["main", null, []],
      [name, "main", [{ path: "totals.ts", text: text.join("") }]],
    ]);
    return byRules(`${functions * 5} lines, ${calls} matches`, changeBetween(dir, "main", name), oneRule);
  };
  yield { title: "Ten times the lines, in one file", commands: [added("a", 800, 10), added("b", 8000, 10)] };
  yield { title: "Ten times the findings, in one file", commands: [added("c", 5000, 500), added("d", 5000, 5000)] };
}

function* backtest({ repository: { dir, head }, rules, scratch }) {
  const log = {
    name: "`git log -p`",
    cwd: dir,
    argv: ["sh", "-c", `git log -p --no-merges -n ${COMMITS} ${head} >/dev/null`],
  };
  const note = (stdout) => `${JSON.parse(stdout).commits} commits`;
  const flags = ["-n", `${COMMITS}`, "--head", head, "--format", "json"];
  const ours = (name, file) =>
    plumbline(name, dir, ["rules", "backtest", ...flags, "--rules", file], { codes: [0, 3], note });
  const commands = [
    log,
    ours("50 rules", rules.plumbline),
    ours("A rule that parses every file", writeMetricRule(scratch)),
  ];
  yield { title: `Backtest of ${COMMITS} commits`, slow: true, commands };
}

function* context({ repository, survey, rules }) {
  for (const change of [2, 12].map(repository.changeOf)) {
    const note = (stdout) => `${JSON.parse(stdout).estimatedTokens} prompt tokens`;
    const preview = review("`--preview`", change, ["--rules", rules.plumbline, "--preview"], { note });
    const title = `Context for ${change.count} files, in a repository of ${survey.files}`;
    yield { title, commands: [byRules("`--no-model`", change, rules), preview] };
  }
}

async function* model({ repository, scratch }) {
  for (const size of [2, 12]) {
    const change = cloned(repository.changeOf(size), join(scratch, "clone"));
    const endpoint = await startEndpoint(change.count);
    const flags = ["--model", endpoint.url, "--model-name", "scripted"];
    const note = (stdout) => `${reportNote(stdout)}, ${endpoint.spent()}`;
    const commands = [
      openCodeReview(change, endpoint),
      review("Plumbline", change, [...flags, "--no-cache"], { note }),
      review("Plumbline, unchanged rerun", change, flags, { note }),
      ...["review", "improve"].map((tool) => prAgent(tool, change, endpoint)),
    ];
    try {
      yield { title: `${change.count} files, an endpoint that takes 1 s`, slow: true, commands };
    } finally {
      endpoint.close();
    }
  }
}

/** The agent is `sed`, and the check is `true`, so the time is Plumbline's own. */
function* fix({ repository, survey, rules, scratch }) {
  const change = repository.changeOf(12);
  const dir = checkOut(change, join(scratch, "fix"));
  const rename = `sed -i -E 's/(${survey.broken.join("|")})\\(/\\1Safely(/g' "$file"`;
  const agent = `prompt=$(cat); find * -type f | while read -r file; do case "$prompt" in *"$file"*) ${rename};; esac; done`;
  const flags = ["--base", "main", "--rules", rules.plumbline, "--format", "json"];
  const note = (stdout) => `${JSON.parse(stdout).outcomes.filter(({ state }) => state === "fixed").length} fixed`;
  const commands = [
    plumbline("`review`", dir, ["review", ...flags], { note: reportNote }),
    plumbline("`fix`", dir, ["fix", ...flags, "--dry-run", "--check", "true", "--agent-command", agent], {
      note,
      codes: [0, 3],
    }),
  ];
  yield { title: `Fixing ${change.count} files`, commands };
}

export const SUITES = { start, small, large, growth, backtest, context, model, fix, forge };
