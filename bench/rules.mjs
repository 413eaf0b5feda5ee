// The same rules for Plumbline, Semgrep and ast-grep. Each forbids a call that the repository really makes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { git } from "./corpus.mjs";

/** `grammars` are ast-grep's, which wants a rule for each. */
const FAMILIES = [
  {
    id: "typescript",
    extensions: ["ts", "js", "cjs", "mjs", "tsx", "jsx"],
    grammars: ["typescript", "javascript", "tsx"],
  },
  { id: "python", extensions: ["py"], grammars: ["python"] },
  { id: "java", extensions: ["java"], grammars: ["java"] },
  { id: "go", extensions: ["go"], grammars: ["go"] },
];
const COMMONEST = 2000;
const CALL = String.raw`(?<![\w.$])[a-zA-Z]\w+\.[a-zA-Z]\w+(?=\()`;
/** So many rules forbid a call that the change of 12 files adds, since a review with no finding is too easy. */
const BROKEN = 5;

/** The repository's main language, and its commonest `object.method(` calls, commonest first. */
export function surveyOf({ dir, head, changeOf }) {
  const extensions = git(dir, ["ls-tree", "-r", "--name-only", head])
    .split("\n")
    .map((path) => path.split(".").at(-1));
  const filesIn = (family) => extensions.filter((each) => family.extensions.includes(each)).length;
  const [family] = FAMILIES.toSorted((a, b) => filesIn(b) - filesIn(a));
  const globs = family.extensions.map((each) => `*.${each}`);
  const found = git(dir, ["grep", "-ohIP", CALL, head, "--", ...globs]);
  const counts = new Map();
  for (const call of found.split("\n")) counts.set(call, (counts.get(call) ?? 0) + 1);
  const calls = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, COMMONEST);
  const change = changeOf(12);
  const diff = git(dir, ["diff", "--unified=0", change.base, change.head, "--", ...globs]);
  const added = new Set(diff.replace(/^[^+].*/gm, "").match(new RegExp(CALL, "g")));
  const broken = [...added].sort((a, b) => counts.get(a) - counts.get(b)).slice(0, BROKEN);
  return { family, globs, calls, broken, files: extensions.length };
}

/** Writes `count` rules, spread evenly over the calls, in each tool's format. One in five is a regular expression. */
export function writeRules({ family, globs, calls, broken = [] }, count, prefix) {
  const rules = Array.from({ length: count }, (_, index) => {
    const call = broken[index] ?? calls[Math.floor(((index + 0.5) * calls.length) / count)];
    const regex = index % 5 === 4 ? String.raw`\b${call.replace(".", "\\.")}\(` : null;
    return { id: `rule-${index}`, message: `Do not call ${call} here.`, call, regex };
  });
  const plumbline = rules.map(({ id, message, call, regex }) => ({
    id,
    priority: "P1",
    scope: [...globs],
    triggers: [regex ? { type: "regex", pattern: regex } : { type: "ast-match", pattern: `${call}($$$)` }],
    actions: [{ type: "comment", content: message }],
  }));
  const semgrep = rules.map(({ id, message, call, regex }) => ({
    id,
    message,
    severity: "WARNING",
    languages: family.grammars.filter((each) => each !== "tsx"),
    ...(regex ? { "pattern-regex": regex } : { pattern: `${call}(...)` }),
  }));
  // ast-grep has no rule for plain text, so it gets a pattern for each. By itself it reads Go's as a conversion.
  const patternOf = (call) =>
    family.id === "go" ? { context: `func _() { ${call}($$$) }`, selector: "call_expression" } : `${call}($$$)`;
  const astGrep = family.grammars.flatMap((language) =>
    rules.map(({ id, message, call }) => ({
      id: `${id}-${language}`,
      language,
      message,
      rule: { pattern: patternOf(call) },
    })),
  );
  const write = (tool, documents) => {
    writeFileSync(`${prefix}-${tool}.yaml`, documents.map((each) => stringify(each)).join("---\n"));
    return `${prefix}-${tool}.yaml`;
  };
  return {
    plumbline: write("plumbline", [{ rules: plumbline }]),
    semgrep: write("semgrep", [{ rules: semgrep }]),
    astGrep: write("ast-grep", astGrep),
  };
}

/** The dearest kind of rule: no word tells which files it may match. */
export function writeMetricRule(folder) {
  const rule = { id: "short-functions", triggers: [{ type: "metric", metric: "function-length", max: 80 }] };
  const path = join(folder, "metric.yaml");
  writeFileSync(path, stringify({ rules: [rule] }));
  return path;
}
