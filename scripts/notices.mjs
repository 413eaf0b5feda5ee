// The licences of the packages that are copied into dist/ ask that their notices go with them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  const by = author ? `, by ${author.name ?? author}` : "";
  return [`${name} ${version} (${license}${by})`, ...texts].join("\n\n");
}

/** `inputs` are the paths of the bundled files. */
export function writeNotices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  const text = ["This folder holds code from the following packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `${text}\n`);
}
