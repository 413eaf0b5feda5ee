// Writes dist/types: the declarations that src/index.ts reaches, and zod's, since users do not install it.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";

const ALL = "dist/all-types";
const SPECIFIER = /(?<=\bfrom "|\bimport\(?\s?")[^"\n]+(?=")/g;
const ZOD = "zod/index.js";

/** Copies one module's declarations, then those that it imports. `module` is a path below dist/types, ending in .js. */
function copy(module, done) {
  if (done.has(module)) return;
  done.add(module);
  const file = module.replace(/\.js$/, ".d.ts");
  const folder = posix.dirname(module);
  const source = readFileSync(`${module.startsWith("zod/") ? "node_modules" : ALL}/${file}`, "utf8");
  const text = source.replace(/^(?!\s*(\*|\/[*/])).*/gm, (code) =>
    code.replace(SPECIFIER, (specifier) => {
      if (specifier !== "zod" && !specifier.startsWith("."))
        throw new Error(`The library's types reach "${specifier}" through ${file}, and users do not have it.`);
      const target = specifier === "zod" ? ZOD : posix.join(folder, specifier.replace(/\.ts$/, ".js"));
      copy(target, done);
      return `./${posix.relative(folder, target)}`;
    }),
  );
  mkdirSync(`dist/types/${folder}`, { recursive: true });
  writeFileSync(`dist/types/${file}`, text);
}

export function writeDeclarations() {
  const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck", "--preserveSymlinks"];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags, "--outDir", ALL], { stdio: "inherit" });
  copy("index.js", new Set());
  rmSync(ALL, { recursive: true });
}
