// The esbuild plugins that shorten the start of a review.
import { readFileSync } from "node:fs";
import { extname, relative, resolve } from "node:path";
import { build } from "esbuild";

const CORE = "src/app/review.ts";
/** It turns Node's compile cache on, so it must load nothing first. */
const LAUNCHER = "src/cli/main.ts";

/** A package that imports all of zod would bring its messages in 60 languages into the chunk that every run loads. */
export const englishZod = {
  name: "english-zod",
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** To import one of Node's modules is to read all its getters, which loads much that a review never uses. */
export const requiredBuiltIns = {
  name: "required-built-ins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(node:)?(crypto|fs|process|util)$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path: path.replace("node:", ""), namespace: "built-in" } : null,
    );
    onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

async function modulesOfCore() {
  const options = { entryPoints: [CORE], bundle: true, format: "esm", platform: "node", packages: "external" };
  const { inputs } = (await build({ ...options, write: false, metafile: true })).metafile;
  const modules = new Set([CORE]);
  for (const path of modules) {
    for (const each of inputs[path].imports)
      if (each.kind === "import-statement" && !each.external) modules.add(each.path);
  }
  return new Set([...modules].map((path) => resolve(path)));
}

/**
 * esbuild makes a chunk for each set of entry points that share a module, which cuts what every review needs into 60
 * files, and Node spends most of a millisecond on each. When all other modules import that core, it stays together.
 */
export const coreInOneChunk = {
  name: "core-in-one-chunk",
  async setup({ onLoad }) {
    const core = await modulesOfCore();
    onLoad({ filter: /\.tsx?$/ }, ({ path }) => {
      if (core.has(path) || path === resolve(LAUNCHER) || relative("src", path).startsWith("..")) return null;
      const contents = `import ${JSON.stringify(resolve(CORE))};${readFileSync(path, "utf8")}`;
      return { contents, loader: extname(path).slice(1) };
    });
  },
};
