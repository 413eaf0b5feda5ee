import type { Snapshot } from "../core/snapshot.ts";
import { manifestIn, NODE_MANAGERS } from "./node-project.ts";

const OTHER_INSTALLS = [
  { file: "go.sum", install: "go mod download" },
  { file: "Cargo.lock", install: "cargo fetch --locked" },
];
const REQUIREMENTS = /^(?:requirements(?:[-_](?:dev|tests?|lint))?|(?:dev|test)[-_]requirements)\.txt$/;
/** Prints what pyproject.toml needs for running and testing. `pip install .` would run the project's build for that. */
const DECLARED = [
  "import tomllib",
  'file = tomllib.load(open("pyproject.toml", "rb"))',
  'project = file.get("project", {})',
  'groups = [*project.get("optional-dependencies", {}).items(), *file.get("dependency-groups", {}).items()]',
  'tools = [each for name, group in groups if name in ("dev", "test", "tests", "testing", "lint") for each in group]',
  'print(*[each for each in project.get("dependencies", []) + tools if isinstance(each, str)], sep="\\n")',
].join("; ");

function pythonInstall(files: ReadonlySet<string>): string[] {
  if (files.has("uv.lock")) return ["uv sync --frozen --no-build --no-install-workspace"];
  const declares = files.has("pyproject.toml");
  const lists = [...[...files].filter((path) => REQUIREMENTS.test(path)), ...(declares ? [".venv/declared.txt"] : [])];
  const steps = [
    // A project may leave its test runner to the machine.
    "python3 -I -m venv --system-site-packages .venv",
    ...(declares ? [`.venv/bin/python -I -c '${DECLARED}' >.venv/declared.txt`] : []),
    `.venv/bin/pip install -q --ignore-installed --only-binary :all: -r ${lists.join(" -r ")}`,
  ];
  return lists.length > 0 ? [steps.join(" && ")] : [];
}

/** Commands that fetch a project's dependencies, except those whose folder is `present`. */
export async function findInstalls(source: Snapshot, present: (folder: string) => boolean): Promise<string[]> {
  const files = new Set(await source.list());
  const manifest = manifestIn((await source.read(["package.json"])).get("package.json"));
  const needsAny =
    Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }).length > 0 || manifest?.workspaces;
  const node = needsAny && !present("node_modules") ? NODE_MANAGERS.find(({ file }) => files.has(file)) : undefined;
  return [
    ...[...(node ? [node] : []), ...OTHER_INSTALLS.filter(({ file }) => files.has(file))].map(({ install }) => install),
    ...(present(".venv") || present("venv") ? [] : pythonInstall(files)),
  ];
}
