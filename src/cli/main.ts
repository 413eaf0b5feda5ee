#!/usr/bin/env node
import module from "node:module";

// Node 22 and later keep compiled code between runs. It must be on before the rest is loaded.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();
const { run } = await import("./program.ts");
process.exitCode = await run(process.argv.slice(2));
