import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { borrowDependencies } from "../adapters/dependencies.ts";
import { contentOf } from "../adapters/git/content.ts";
import type { Drafts, TreeEntry } from "../adapters/git/drafts.ts";
import { folderAt } from "../adapters/git/folder.ts";
import { requireObject } from "../adapters/git/objects.ts";
import { assertSandbox, runConfined } from "../adapters/sandbox.ts";
import type { Masker } from "../checks/secrets/masker.ts";
import type { Environment, Host } from "../core/host.ts";
import type { CheckResult } from "../fix/bench.ts";
import { findChecks } from "../fix/check-commands.ts";
import { findInstalls } from "../fix/install-commands.ts";
import { FIX_DEFAULTS, type FixOptions } from "./fix-options.ts";
import type { Case } from "./review.ts";
import { confinementFor, isPullRequest } from "./sandbox-choice.ts";

export interface Checker {
  /** Fails if the checks could not be run. */
  assertReady(): Promise<void>;
  /** One tree at a time. */
  check(tree: string): Promise<readonly CheckResult[]>;
  /** Whether the results bear a fix out: a check passes, and none may be failing for want of its dependencies. */
  vouchesFor(results: readonly CheckResult[]): boolean;
  /** One for each install that failed. */
  readonly notices: readonly string[];
}

interface Setting extends Case {
  readonly drafts: Drafts;
  readonly masker: Masker;
  readonly scratch: string;
}

/** The first lines often name the failure, and the last sum it up. */
const [HEAD_KEPT, TAIL_KEPT] = [1500, 4500];
/** Masking takes time, so the output is first cut to this, on either side. */
const MASKED_LENGTH = 50_000;

function ends(text: string, head: number, tail: number): string {
  if (text.length <= head + tail) return text;
  const [first, last] = [text.slice(0, head), text.slice(-tail)];
  return `${first.slice(0, first.lastIndexOf("\n") + 1)}…${last.slice(last.search(/\n|$/))}`;
}

function environmentIn(dir: string, env: Environment): Environment {
  return {
    ...env,
    CI: "1",
    NO_COLOR: "1",
    // An editable install leads to the user's own files, which do not have the fix.
    PYTHONPATH: [join(dir, "src"), dir, env.PYTHONPATH].filter(Boolean).join(delimiter),
    // Python takes a cached module for current if its source has the same size and second.
    PYTHONDONTWRITEBYTECODE: "1",
    // `uv run` would point the user's borrowed environment at this copy, or look for the network.
    UV_NO_SYNC: "1",
  };
}

export async function openChecker(
  { subject, policy, drafts, masker, scratch }: Setting,
  options: FixOptions,
  host: Host,
): Promise<Checker> {
  const { policySource, guarded, root, after } = subject;
  const found = policySource && (await findChecks(policySource));
  const commands = [options.checks, policy.settings.checks, found?.commands].find((each) => each?.length) ?? [];
  const folder = folderAt(join(scratch, "checks"));
  const usual = confinementFor(isPullRequest(subject, host.env), options, host);
  const readable = [...usual.readable];
  const place = {
    ...usual,
    dir: folder.dir,
    home: join(scratch, "home"),
    readable,
    env: environmentIn(folder.dir, usual.env),
  };
  await mkdir(place.home);
  const timeoutMs = options.checkTimeoutMs ?? FIX_DEFAULTS.checkTimeoutMs;
  const [results, notices] = [new Map<string, readonly CheckResult[]>(), [] as string[]];

  async function run(command: string, network: boolean): Promise<CheckResult> {
    host.progress(`Running ${network ? "the install" : command}`);
    // The checkout's own programs come first, but only inside the sandbox: they must not stand in for the sandbox itself.
    const line = `exec 2>&1; PATH="$PWD/node_modules/.bin:$PWD/.venv/bin:$PWD/venv/bin:$PATH"\n${command}`;
    const { code, timedOut, stdout, stderr } = await runConfined(line, place, {
      network,
      timeoutMs,
      signal: host.signal,
    });
    const text = await masker.text(stripVTControlCharacters(ends(stdout + stderr, MASKED_LENGTH, MASKED_LENGTH)));
    const output = ends(text.replaceAll(`${folder.dir}/`, ""), HEAD_KEPT, TAIL_KEPT);
    return { command, passed: code === 0, output: timedOut ? `${output}\nIt ran out of time.` : output };
  }

  async function load(path: string, { mode, id }: TreeEntry): Promise<Buffer | string | null> {
    if (mode === "160000") return null;
    const { bytes } = await requireObject(drafts.repository.readObject, id);
    const pin = guarded && mode !== "120000" ? found?.pinned.get(path) : undefined;
    return pin && bytes ? pin(contentOf(bytes).text) : bytes;
  }

  async function provide(paths: readonly string[]): Promise<void> {
    const own = typeof options.install === "string" ? [options.install] : null;
    const borrowed = root === null || own ? [] : borrowDependencies(root, folder.dir, paths, place.sandbox === "none");
    readable.push(...borrowed);
    const needed = subject.change.pullRequest && options.install !== false && after;
    for (const command of own ??
      (needed ? await findInstalls(after, (name) => existsSync(join(folder.dir, name))) : [])) {
      const { passed, output } = await run(command, true);
      if (!passed)
        notices.push(
          `Dependencies could not be installed with \`${command.split(" && ").at(-1)}\`: ${output.trim().slice(-300)}`,
        );
    }
  }

  return {
    notices,
    vouchesFor: (checks) =>
      checks.some(({ passed }) => passed) && (notices.length === 0 || checks.every(({ passed }) => passed)),
    assertReady: async () => (commands.length > 0 ? assertSandbox(place, host.signal) : undefined),
    async check(tree) {
      if (commands.length === 0 || results.has(tree)) return results.get(tree) ?? [];
      const files = await drafts.files(tree);
      await folder.fill(files, load);
      if (results.size === 0) await provide([...files.keys()]);
      const outcome: CheckResult[] = [];
      for (const command of commands) {
        // A check that edits files, such as a formatter, must not make the next one pass.
        await folder.fill(files, load);
        outcome.push(await run(command, false));
      }
      results.set(tree, outcome);
      return outcome;
    },
  };
}
