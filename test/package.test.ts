import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { cleanEnv, repository, scratch } from "./support/repository.ts";

const ROOT = dirname(import.meta.dirname);
const RULES = `rules:
  - id: gateway
    scope: "*.go"
    triggers: [{ type: ast-match, pattern: "http.Get($URL)" }]
    actions: [{ type: block }]
`;
const CALLER = `import { type Review, render, review } from "plumbline-review";
const result: Review = await review({ cwd: process.argv[2], target: { kind: "branch" } });
// Each of these is refused only if the types are more than \`any\`.
const verdictIsOpen: "maybe" extends Review["verdict"] ? true : false = false;
const lineIsText: string extends Review["violations"][number]["line"] ? true : false = false;
console.log(await render(result, "json", { colour: verdictIsOpen || lineIsText }));
`;

/** Packs a copy, since packing rebuilds dist/, and unpacks it beside nothing but its stated dependencies. */
function installPacked() {
  const [copy, project] = [scratch(), scratch()];
  for (const path of ["src", "scripts", "schemas", "package.json", "tsconfig.json"]) {
    cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  execFileSync("npm", ["pack", "--silent", "--offline"], { cwd: copy, env: cleanEnv() });
  const installed = join(project, "node_modules", manifest.name);
  mkdirSync(installed, { recursive: true });
  const tarball = join(copy, `${manifest.name}-${manifest.version}.tgz`);
  execFileSync("tar", ["-xzf", tarball, "--strip-components=1", "-C", installed]);
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
  }
  return { project, installed };
}

test("the packed package reviews as a command and as a typed library", { timeout: 180_000 }, () => {
  const { project, installed } = installPacked();
  const repo = repository({ ".review-rules.yaml": RULES });
  repo.commit({ "a.go": "package a\n\nfunc f() { http.Get(url) }\n" });
  const node = (cwd, ...args) => spawnSync(process.execPath, args, { cwd, env: repo.env, encoding: "utf8" });
  const blocked = ({ stdout }) => JSON.parse(stdout).violations.map(({ path, line }) => `${path}:${line}`);
  const command = () => node(repo.dir, join(installed, manifest.bin.plumbline), "review", "--format", "json");
  expect(blocked(command())).toEqual(["a.go:3"]);

  writeFileSync(join(project, "caller.mts"), CALLER);
  const flags = ["--strict", "--module", "nodenext", "--types", "node", "caller.mts"];
  expect(node(project, join(ROOT, "node_modules/typescript/bin/tsc"), ...flags)).toMatchObject({
    stdout: "",
    status: 0,
  });
  expect(blocked(node(project, "caller.mjs", repo.dir))).toEqual(["a.go:3"]);

  const notices = readFileSync(join(installed, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["zod", "commander", "@ast-grep/lang-go"]) expect(notices).toContain(`\n${name} `);

  const grammars = join(installed, "dist/grammars");
  const withGo = readdirSync(grammars).filter((each) => /^go\.so/m.test(readdirSync(join(grammars, each)).join("\n")));
  expect(withGo).toEqual(["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"]);

  // As if it had been packed on another platform.
  const go = join(grammars, `${process.platform}-${process.arch}`, "go.so");
  writeFileSync(`${go}.br`, brotliCompressSync(readFileSync(go), { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }));
  rmSync(go);
  expect(blocked(command())).toEqual(["a.go:3"]);
  expect(existsSync(go)).toBe(true);
});
