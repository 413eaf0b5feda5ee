import type { Snapshot } from "../core/snapshot.ts";
import { manifestIn, NODE_MANAGERS } from "./node-project.ts";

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
const SCRIPT = "(?:lint|type-?check|check-types|check|tests?)";
const KNOWN_COMMAND = new RegExp(
  `^(?:(?:npm|pnpm|yarn|bun)(?: run)? ${SCRIPT}|(?:make|just) ${SCRIPT}|(?:npx |(?:uv|poetry) run |python3? -m |bundle exec )?(?:pytest|unittest|mypy|pyright|ruff check|flake8|eslint|tsc|vitest run|jest|rspec|rubocop|phpunit)|node --test|go (?:test|vet)|golangci-lint run|cargo (?:test|clippy|check)|(?:mvn|\\./mvnw|gradle|\\./gradlew|dotnet|mix|swift) (?:test|check|verify))(?: [\\w ./=:-]*)?$`,
);
/** These wait for ever, edit files, or show how to run a single test. */
const NO_CHECK =
  /watch|--(?:fix|write|update|ui|run|grep|filter)\b|\s-(?:[ukt]|run)\b|path\/to|::|(?:test|spec)[\w-]*\.\w+(?: |$)/;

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
