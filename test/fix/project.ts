import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { outsideProgram } from "../support/outside-program.ts";
import { scratch } from "../support/repository.ts";

export const BWRAP = outsideProgram("bwrap");

/** A PATH that has these outside programs first. */
export const pathWith = (...programs) => [...programs.filter(Boolean).map(dirname), process.env.PATH].join(":");

/** `eval(` blocks, `var` is P1 with a suggestion, `alert(` is P1, and `TODO` is P2. The check fails on `BROKEN`. */
export function rules(settings = 'checks: ["! grep -r BROKEN src"]') {
  const rule = (id, priority, pattern, actions = "") =>
    `  - {id: ${id}, name: Avoid ${id}, priority: ${priority}, scope: ["src/**"], triggers: [{type: regex, pattern: '${pattern}'}], actions: [{type: comment, content: Do without it.}${actions}]}\n`;
  const list = [
    rule("eval", "P0", "eval\\(", ", {type: block}"),
    rule("var", "P1", "\\bvar\\b", ", {type: suggest, replacement: let}"),
    rule("alert", "P1", "alert\\("),
    rule("todo", "P2", "TODO"),
  ];
  return { ".review-rules.yaml": `settings: {${settings}}\nrules:\n${list.join("")}` };
}

export const EVAL = "export const parse = (text) => eval(text);\n";
export const PARSED = "export const parse = (text) => JSON.parse(text);\n";
export const ALERT = "export const warn = (text) => alert(text);\n";
export const WARNED = "export const warn = (text) => console.warn(text);\n";

/** Fixes whichever of src/a.js and src/b.js it is asked about. */
export const MEND = `if asked a.js; then swap 'eval(' 'JSON.parse(' src/a.js; fi
if asked b.js; then swap 'alert(' 'console.warn(' src/b.js; fi
echo '[1] fixed: Used a safe call.'`;

/** A shell script as the fixer. It has `asked TEXT` (is that in the prompt?) and `swap OLD NEW FILE`. */
export function agent(script) {
  const dir = scratch();
  const path = join(dir, "agent.sh");
  const lead = `prompt=$(mktemp ${dir}/prompt-XXXXXX); cat > $prompt; notes=${dir}
asked() { grep -qF -- "$1" $prompt; }
swap() { sed "s|$1|$2|" "$3" > $prompt.new; cat $prompt.new > "$3"; rm $prompt.new; }`;
  writeFileSync(path, `${lead}\n${script}\n`);
  const note = (name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8") : null);
  const prompts = () =>
    readdirSync(dir)
      .filter((name) => name.startsWith("prompt-"))
      .map(note);
  // It is not confined, so that it can leave its notes.
  const [agentCommand, agentSandbox] = [`sh ${path}`, "none"];
  return {
    agentCommand,
    agentSandbox,
    args: ["--agent-command", agentCommand, "--agent-sandbox", agentSandbox],
    dir,
    note,
    prompts,
  };
}

export const statesIn = ({ outcomes }) =>
  outcomes.map(({ path, state, cause }) => [path, state, cause].filter(Boolean).join(" ")).sort();
