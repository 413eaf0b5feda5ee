// Bundles the command and the library into dist/. Each dynamic import becomes a chunk that loads only when used.
// --no-types leaves out the library's declarations.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { coreInOneChunk, englishZod, requiredBuiltIns } from "./bundling.mjs";
import { writeDeclarations } from "./declarations.mjs";
import { copyGrammars, GRAMMAR_PACKS, packOtherGrammars } from "./grammars.mjs";
import { writeNotices } from "./notices.mjs";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node26",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  // Only packages with native code are installed beside the bundle.
  external: Object.keys(dependencies),
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  plugins: [englishZod, requiredBuiltIns, coreInOneChunk],
  metafile: true,
  logLevel: "warning",
});
copyGrammars();
writeNotices([...Object.keys(metafile.inputs), ...GRAMMAR_PACKS.map((pack) => `node_modules/${pack}/index.js`)]);
if (!process.argv.includes("--no-types")) writeDeclarations();
// Only a tarball can end up on another platform. An install from git or from a clone is built where it runs.
if (["pack", "publish"].includes(process.env.npm_command)) await packOtherGrammars();
