// Takes the compiled grammars out of their packs, which also hold 170 MB of C sources. src/syntax/grammar-libraries.ts reads them.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";

const PREFIX = "@ast-grep/lang-";
const PREBUILDS = {
  "linux-x64": "Linux-X64",
  "linux-arm64": "Linux-ARM64",
  "darwin-x64": "macOS-X64",
  "darwin-arm64": "macOS-ARM64",
  "win32-x64": "Windows-X64",
};
const HERE = `${process.platform}-${process.arch}`;

const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
export const GRAMMAR_PACKS = Object.keys(devDependencies).filter((name) => name.startsWith(PREFIX));

function librariesFor(platform) {
  mkdirSync(`dist/grammars/${platform}`, { recursive: true });
  return GRAMMAR_PACKS.map((pack) => ({
    from: `node_modules/${pack}/prebuilds/prebuild-${PREBUILDS[platform]}/parser.so`,
    to: `dist/grammars/${platform}/${pack.slice(PREFIX.length)}.so`,
  }));
}

/** This platform's are ready to load, so that a container or a CI job never has to write them. */
export function copyGrammars() {
  if (HERE in PREBUILDS) for (const { from, to } of librariesFor(HERE)) copyFileSync(from, to);
}

/** The others take a fifteenth of the room until they are first used. */
export async function packOtherGrammars() {
  const options = { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } };
  const others = Object.keys(PREBUILDS).filter((platform) => platform !== HERE);
  await Promise.all(
    others.flatMap(librariesFor).map(async ({ from, to }) => {
      writeFileSync(`${to}.br`, await promisify(brotliCompress)(readFileSync(from), options));
    }),
  );
}
