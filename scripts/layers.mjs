// Checks that a folder of src/ imports only from the rows below it, and that only app/ imports adapters/.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { Lang, parse } from "@ast-grep/napi";

const ROWS = [
  ["cli", "index.ts"],
  ["mcp", "service"],
  ["app"],
  ["fix", "calibrate"],
  ["review", "publish"],
  ["checks", "context"],
  ["policy", "report"],
  ["syntax"],
  ["adapters"],
  ["core"],
];
const DOES_IO = /^(node:)?(fs|child_process|net|https?|os)(\/|$)/;
const MAY_DO_IO = new Set(["cli", "index.ts", "mcp", "service", "app", "adapters", "syntax"]);
const SPECIFIER = {
  any: [{ kind: "string" }, { kind: "template_string" }],
  inside: {
    any: [
      { kind: "import_statement" },
      { kind: "export_statement" },
      { kind: "arguments", follows: { kind: "import" } },
    ],
  },
};

const root = process.argv[2] ?? "src";
const folderOf = (path) => relative(root, path).split(sep)[0];
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

function problemWith(file, specifier) {
  const from = folderOf(file);
  if (!specifier.startsWith(".")) return DOES_IO.test(specifier) && !MAY_DO_IO.has(from) ? "it does no I/O" : null;
  const to = folderOf(join(dirname(file), specifier));
  if (to === from || specifier.endsWith("/package.json")) return null;
  if (to === "adapters" && from !== "app") return "only app/ imports adapters/";
  return rowOf(to) > rowOf(from) ? null : `${to} is not in a row below it`;
}

const files = readdirSync(root, { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => join(root, path));
const problems = files.flatMap((file) => {
  if (rowOf(folderOf(file)) < 0) return [`${file}: ${folderOf(file)} has no row in scripts/layers.mjs`];
  const tree = parse(file.endsWith("x") ? Lang.Tsx : Lang.TypeScript, readFileSync(file, "utf8"));
  return tree
    .root()
    .findAll({ rule: SPECIFIER })
    .flatMap((node) => {
      const problem = problemWith(file, node.text().slice(1, -1));
      return problem ? [`${file}:${node.range().start.line + 1}: may not import ${node.text()}: ${problem}`] : [];
    });
});
if (files.length === 0) problems.push(`${root} has no source files`);

console.log(problems.length > 0 ? problems.join("\n") : `Layers hold in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
