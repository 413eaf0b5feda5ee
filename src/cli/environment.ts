import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { configDirectory } from "../app/directories.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Environment } from "../core/host.ts";

/** `env` over the variables of a file of NAME=value lines. */
export function withEnvFile(env: Environment, path: string, ifMissing: "ignore" | "fail"): Environment {
  try {
    return { ...parseEnv(new TextDecoder().decode(readFileSync(path))), ...env };
  } catch (error) {
    const missing = ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
    if (missing && ifMissing === "ignore") return env;
    throw new PlumblineError(
      `Cannot read ${path}: ${messageOf(error)}`,
      "It must be a readable file of NAME=value lines.",
    );
  }
}

/** The process's environment over the user's own config file. A repository's `.env` is never read. */
export function operatorEnvironment(): Environment {
  return withEnvFile({ ...process.env }, join(configDirectory(process.env), "env"), "ignore");
}
