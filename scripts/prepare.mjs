// Builds for `npm pack` and for an install from git. Under `npm install -g`, npm does not install what the build needs.
import { existsSync } from "node:fs";
import { installForBuild } from "./packages.mjs";

if (!existsSync("node_modules/esbuild")) installForBuild();
await import("./build.mjs");
