#!/usr/bin/env node
// A named import that an old Node lacks would stop it before the check below.
import module from "node:module";

const OLDEST_NODE = 26;

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  process.stderr.write(
    `error: ${process.execPath} is Node ${process.versions.node}\n help: Put Node ${OLDEST_NODE} or later first on your PATH.\n`,
  );
  process.exit(2);
}
// Keeps compiled code between runs. It must be on before the rest is loaded.
module.enableCompileCache();
const { run } = await import("./program.ts");
process.exitCode = await run(process.argv.slice(2));
