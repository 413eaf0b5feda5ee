#!/usr/bin/env node
import { enableCompileCache } from "node:module";

// Keeps compiled code between runs. It must be on before the rest is loaded.
enableCompileCache();
const { run } = await import("./program.ts");
process.exitCode = await run(process.argv.slice(2));
