import * as z from "zod";
import { jsonIn } from "../core/json.ts";
import type { Snapshot } from "../core/snapshot.ts";

export interface CheckPlan {
  readonly commands: readonly string[];
  /** Puts back, in a change's own copy of a file, what the commands mean on the trusted side. */
  readonly pinned: ReadonlyMap<string, (text: string) => string>;
}

const LINT = ["lint"];
const TYPES = ["typecheck", "type-check", "check-types", "check:types", "tsc", "types"];
const TEST = ["test", "tests", "test:unit"];
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const GUIDES = ["claude.md", "agents.md"];
/** The first of these files that exists says how scripts are run, and how dependencies come without running theirs. */
const NODE_MANAGERS = [
  {
    file: "pnpm-lock.yaml",
    name: "pnpm",
    install: "pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile",
  },
  {
    file: ".yarnrc.yml",
    name: "yarn",
    install: "YARN_IGNORE_PATH=1 corepack yarn install --immutable --mode=skip-build",
  },
  { file: "yarn.lock", name: "yarn", install: "YARN_IGNORE_PATH=1 yarn install --frozen-lockfile --ignore-scripts" },
  { file: "bun.lock", name: "bun", install: "bun install --frozen-lockfile --ignore-scripts" },
  { file: "package-lock.json", name: "npm", install: "npm ci --ignore-scripts --no-audit --no-fund" },
  { file: "package.json", name: "npm", install: "npm install --ignore-scripts --no-audit --no-fund --no-package-lock" },
];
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
const SCRIPT = "(?:lint|type-?check|check-types|check|tests?)";
const KNOWN_COMMAND = new RegExp(
  `^(?:(?:npm|pnpm|yarn|bun)(?: run)? ${SCRIPT}|(?:make|just) ${SCRIPT}|(?:npx |(?:uv|poetry) run |python3? -m |bundle exec )?(?:pytest|unittest|mypy|pyright|ruff check|flake8|eslint|tsc|vitest run|jest|rspec|rubocop|phpunit)|node --test|go (?:test|vet)|golangci-lint run|cargo (?:test|clippy|check)|(?:mvn|\\./mvnw|gradle|\\./gradlew|dotnet|mix|swift) (?:test|check|verify))(?: [\\w ./=:-]*)?$`,
);
/** These wait for ever, edit files, or show how to run a single test. */
const NO_CHECK =
  /watch|--(?:fix|write|update|ui|run|grep|filter)\b|\s-(?:[ukt]|run)\b|path\/to|::|(?:test|spec)[\w-]*\.\w+(?: |$)/;

const names = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.looseObject({
  scripts: names,
  dependencies: names.optional(),
  devDependencies: names.optional(),
});

function manifestIn(text: string | undefined): z.infer<typeof manifestSchema> | null {
  return manifestSchema.safeParse(jsonIn(text ?? "")).data ?? null;
}

function firstOfEach(has: (name: string) => boolean): string[] {
  return [LINT, TYPES, TEST].flatMap((kind) => kind.find(has) ?? []);
}

function commandsInGuide(text: string): string[] {
  const candidates = text.split("\n").flatMap((line) => [line, ...(line.match(/(?<=`)[^`]+(?=`)/g) ?? [])]);
  const commands = candidates
    .map((each) =>
      each
        .slice(0, 300)
        .trim()
        .replace(/^\$ |\s+#.*$/g, ""),
    )
    .filter((command) => KNOWN_COMMAND.test(command) && !NO_CHECK.test(command));
  // Of a command and its variants, the first is the usual one.
  return commands.filter((command, index) => !commands.slice(0, index).some((earlier) => command.startsWith(earlier)));
}

/** The lint, type-check and test commands of the first source that has any. */
export async function findChecks(source: Snapshot): Promise<CheckPlan> {
  const top = (await source.list()).filter((path) => !path.includes("/"));
  const guides = top.filter((path) => GUIDES.includes(path.toLowerCase()));
  const texts = await source.read(["package.json", ...MAKEFILES, ...guides]);
  const scripts = manifestIn(texts.get("package.json"))?.scripts ?? {};
  const manager = NODE_MANAGERS.find(({ file }) => top.includes(file))?.name;
  const makefile = MAKEFILES.find((path) => texts.has(path));
  const recipes = texts.get(makefile ?? "") ?? "";
  const sources = [
    firstOfEach((name) => Boolean(scripts[name]) && !/no test specified/.test(scripts[name] ?? "")).map(
      (name) => `${manager} run ${name}`,
    ),
    firstOfEach((name) => new RegExp(`^${name} *:(?!=)`, "m").test(recipes)).map((name) => `make ${name}`),
    commandsInGuide(guides.map((path) => texts.get(path)).join("\n")),
  ];
  const commands = sources.find(({ length }) => length > 0) ?? [];
  const withScripts = (text: string): string => {
    const manifest = manifestIn(text);
    const same = Object.entries(scripts).every(([name, script]) => manifest?.scripts[name] === script);
    return same || !manifest
      ? text
      : `${JSON.stringify({ ...JSON.parse(text), scripts: { ...manifest.scripts, ...scripts } }, null, 2)}\n`;
  };
  const pinned = new Map([["package.json", withScripts]]);
  if (makefile && commands.some((command) => command.startsWith("make "))) pinned.set(makefile, () => recipes);
  return { commands, pinned };
}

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
