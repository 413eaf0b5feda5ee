// Installs packages from the lock file, and runs none of their install scripts.
import { execSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Only tests and checks use these, and they take more room than all the rest. */
const TEST_TOOLS = [
  "@biomejs/biome",
  "@microsoft/jest-sarif",
  "@modelcontextprotocol/client",
  "@octokit/graphql-schema",
  "@octokit/openapi",
  "fast-check",
  "graphql",
  "knip",
  "playwright-core",
  "vitest",
];

function install(cwd, which) {
  // An npm that runs this script passes its own flags on, such as the -g of `npm install -g` or the --dry-run of `npm pack`.
  const here = "--prefix=. --global=false --location=project --dry-run=false";
  const command = `npm ci ${here} ${which} --ignore-scripts --no-audit --no-fund --loglevel=error`;
  console.error("Installing packages, which takes up to a minute the first time.");
  // Its output goes to stderr, because stdout may be a report.
  execSync(command, { cwd, stdio: ["ignore", 2, 2], env: { ...process.env, npm_config_include: undefined } });
}

export function installAll() {
  install(".", "--include=dev");
}

/** Installs, in another folder, only what the built package needs. */
export function installForUse(folder) {
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(file, join(folder, file));
  install(folder, "--omit=dev");
}

/** npm cannot leave out some development packages, so it is given a shorter package.json in a folder of its own. */
export function installForBuild() {
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  for (const name of TEST_TOOLS) delete manifest.devDependencies[name];
  const folder = mkdtempSync(".install-");
  try {
    writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
    copyFileSync("package-lock.json", join(folder, "package-lock.json"));
    install(folder, "--include=dev");
    rmSync("node_modules", { recursive: true, force: true });
    renameSync(join(folder, "node_modules"), "node_modules");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
