import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pathBelow } from "../adapters/git/paths.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Snapshot, Subject } from "../core/snapshot.ts";
import { compilePolicy, isRulesFile, NO_FILES, type Policy, RULES_FILE } from "../policy/policy.ts";
import { type ReadText, readRulesFiles } from "../policy/rules-file.ts";

/** Enough to see that a file is past the limit, which `parseYaml` states. */
const MAX_BYTES = 8_000_000;
const NEAR_MISS = /^\.?review[-_.]?rules?(\.(ya?ml|json|toml))?(\.txt)?$/i;

async function readFromDisk(path: string): Promise<string> {
  if ((await stat(path)).size > MAX_BYTES) throw new Error("it is larger than 2 MB");
  return new TextDecoder().decode(await readFile(path));
}

/** Includes stay inside the repository if the file is in it, and otherwise inside the file's own folder. */
async function policyOfFile(given: string, root: string | null, cwd: string): Promise<Policy> {
  const file = resolve(cwd, given);
  const text = await readFromDisk(file).catch((error: NodeJS.ErrnoException) => {
    const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[error.code ?? ""] ?? messageOf(error);
    throw new PlumblineError(`Cannot read the rules file ${given}: ${cause}`, "Check the path given to --rules.");
  });
  const folder = await realpath(dirname(file));
  const repository = root === null ? null : await realpath(root);
  const fromRoot = repository === null ? null : pathBelow(repository, join(folder, basename(file)));
  const top = repository !== null && fromRoot !== null ? repository : folder;
  const read: ReadText = async (path) => {
    const real = await realpath(join(top, path)).catch(() => null);
    return real === null || pathBelow(top, real) === null ? null : readFromDisk(real).catch(() => null);
  };
  const shown = (path: string): string => (fromRoot === null ? join(dirname(given), path) : path);
  const policy = await compilePolicy(await readRulesFiles({ path: fromRoot ?? basename(file), text }, read, shown));
  return { ...policy, fromRepository: false };
}

async function policyOfRepository(source: Snapshot): Promise<Policy> {
  const candidates = (await (source.listRoot?.() ?? source.list())).filter((path) => NEAR_MISS.test(path));
  const [path, other] = candidates.filter(isRulesFile);
  if (path === undefined) {
    const notices = candidates.map(
      (name) => `${name} was not read. If it holds your rules, rename it to ${RULES_FILE}.`,
    );
    return { ...(await compilePolicy(NO_FILES)), notices };
  }
  if (other !== undefined) {
    throw new PlumblineError(
      `Both ${path} and ${other} exist`,
      `Keep one ${RULES_FILE}, which may !include other files.`,
    );
  }
  const read: ReadText = async (each) => (await source.read([each])).get(each) ?? null;
  const text = await read(path);
  if (text === null) {
    const advice = "Save it as UTF-8 text of at most 2 MB. In place of a link, use `!include` or --rules.";
    throw new PlumblineError(`Cannot read ${path}: it is a link, too large, or not text`, advice);
  }
  return compilePolicy(await readRulesFiles({ path, text }, read));
}

/** The rules and settings for a review: those of `--rules FILE`, else the repository's, else the defaults. */
export async function loadPolicy(
  subject: Pick<Subject, "policySource" | "root">,
  options: { readonly rules?: string },
  host: Host,
): Promise<Policy> {
  if (options.rules !== undefined) return policyOfFile(options.rules, subject.root, host.cwd);
  return subject.policySource ? policyOfRepository(subject.policySource) : compilePolicy(NO_FILES);
}
