// Builds for `npm pack`, for an install from git, and for CI jobs.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { installForBuild, installForUse } from "./packages.mjs";

/**
 * To build a git URL, npm runs a second `npm install` in a temporary clone, and under -g that one is global too. It
 * installs nothing in the clone, and puts a link to the clone in place of the folder that the first was filling.
 */
function replaceLinkToClone() {
  const folder = join(execSync("npm root -g", { encoding: "utf8" }).trim(), process.env.npm_package_name);
  if (!existsSync(folder) || realpathSync(folder) !== realpathSync(".")) return;
  unlinkSync(folder);
  mkdirSync(folder);
  installForUse(folder);
}

const isGlobal = process.env.npm_config_global === "true" || process.env.npm_config_location === "global";
// npm sets this variable only for that second install.
if (isGlobal && process.env._PACOTE_NO_PREPARE_) replaceLinkToClone();
if (!existsSync("node_modules/esbuild")) installForBuild();
await import("./build.mjs");
