import * as z from "zod";
import { jsonIn } from "../core/json.ts";

/** The first of these files that exists says how scripts are run, and how dependencies come without running theirs. */
export const NODE_MANAGERS = [
  {
    file: "pnpm-lock.yaml",
    name: "pnpm",
    install: "pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile",
  },
  {
    file: ".yarnrc.yml",
    name: "yarn",
    install: "YARN_IGNORE_PATH=1 corepack yarn install --immutable --mode=skip-build",
  },
  { file: "yarn.lock", name: "yarn", install: "YARN_IGNORE_PATH=1 yarn install --frozen-lockfile --ignore-scripts" },
  { file: "bun.lock", name: "bun", install: "bun install --frozen-lockfile --ignore-scripts" },
  { file: "package-lock.json", name: "npm", install: "npm ci --ignore-scripts --no-audit --no-fund" },
  { file: "package.json", name: "npm", install: "npm install --ignore-scripts --no-audit --no-fund --no-package-lock" },
];

const names = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.looseObject({
  scripts: names,
  dependencies: names.optional(),
  devDependencies: names.optional(),
});

export function manifestIn(text: string | undefined): z.infer<typeof manifestSchema> | null {
  return manifestSchema.safeParse(jsonIn(text ?? "")).data ?? null;
}
