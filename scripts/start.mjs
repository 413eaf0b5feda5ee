// `npm start` reviews the example in examples/shop. `npm start -- ARGS` runs the command where npm was called.
import "./setup.mjs";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const plumbline = (args, cwd) =>
  spawnSync(process.execPath, [resolve("dist/cli.js"), ...args], { cwd, stdio: "inherit" }).status ?? 2;

function reviewExample(dir) {
  const settings = [
    "user.name=Example",
    "user.email=example@example.invalid",
    "commit.gpgSign=false",
    "core.hooksPath=.",
  ];
  const git = (...args) => execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd: dir });
  git("init", "-q", "-b", "main");
  for (const [folder, message] of [
    ["before", "Open the shop"],
    ["after", "Allow partial refunds"],
  ]) {
    cpSync(join("examples/shop", folder), dir, { recursive: true });
    git("add", "-A");
    git("commit", "-q", "-m", message);
  }
  console.error("Reviewing the change in examples/shop by its .review-rules.yaml, with no model.\n");
  const code = plumbline(["review", "--commit", "HEAD", "--no-model"], dir);
  if (code !== 1) return code;
  console.error("\nA finding blocks, so in CI this review would exit 1. Next: npm start -- --help");
  return 0;
}

if (process.argv.length > 2) {
  process.exitCode = plumbline(process.argv.slice(2), process.env.INIT_CWD);
} else {
  const dir = mkdtempSync(join(tmpdir(), "plumbline-example-"));
  try {
    process.exitCode = reviewExample(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
