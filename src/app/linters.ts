import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { assertSandbox, type Confinement, runConfined } from "../adapters/sandbox.ts";
import { type Job, jobsFor, runJob } from "../checks/linters/commands.ts";
import { faultOf, readOutput } from "../checks/linters/output.ts";
import { type Locate, locator } from "../checks/linters/paths.ts";
import { type Batch, place } from "../checks/linters/placing.ts";
import { createMasker, type Masker } from "../checks/secrets/masker.ts";
import { isSecretFile } from "../checks/secrets/secret-files.ts";
import type { FileChange } from "../core/change.ts";
import { messageOf } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { joinOutcomes, type Outcome } from "../core/outcome.ts";
import type { RunCommand } from "../core/ports.ts";
import type { Subject } from "../core/snapshot.ts";
import type { Policy } from "../policy/policy.ts";
import { withCheckout } from "./linter-checkout.ts";
import type { ReviewOptions } from "./review-options.ts";
import { confinementFor } from "./sandbox-choice.ts";

type LintOptions = Pick<ReviewOptions, "lintReports" | "allowLinters" | "sandbox" | "sandboxRead">;

const LARGEST_REPORT_MB = 64;

interface Context {
  readonly subject: Subject;
  readonly files: readonly FileChange[];
  readonly locate: Locate;
  readonly host: Host;
}

async function readReport(
  name: string,
  { subject: { root }, files, locate, host }: Context,
): Promise<Partial<Outcome>> {
  const path = resolve(host.cwd, name);
  const label = `The lint report ${name}`;
  try {
    if ((await stat(path)).size > LARGEST_REPORT_MB * 2 ** 20) throw new Error(`it is over ${LARGEST_REPORT_MB} MB`);
    const text = await readFile(path, "utf8");
    // Only a format of one finding a line is empty when all is well.
    if (text.trim() === "" && !/jsonl$/i.test(name)) throw new Error("it is empty");
    const folder = root === null ? "" : relative(root, dirname(path)).replaceAll(sep, "/");
    const tool: Batch["tool"] = (each) =>
      (each.tool ?? basename(name).replace(/\.\w+$/, "")).toLowerCase().replace(/\s+/g, "-");
    return place(
      { label, tool, root, directory: folder.startsWith("..") ? "" : folder, diagnostics: readOutput(text) },
      files,
      locate,
    );
  } catch (error) {
    return { gaps: [`${label} could not be read: ${faultOf(error)}.`] };
  }
}

/** A preset means the project's own copy of its tool. Only inside the sandbox: it must not stand in for the sandbox. */
const OWN_TOOLS = 'PATH="$PWD/node_modules/.bin:$PWD/.venv/bin:$OLDPWD/node_modules/.bin:$OLDPWD/.venv/bin:$PATH"';

function runnerIn(where: Confinement, { directory, setting }: Job, { signal }: Host): RunCommand {
  const lead = ['cd "./$1" || exit 2', "shift", ...(setting.preset ? [OWN_TOOLS] : [])].join("; ");
  return (command, args, timeoutMs) => {
    const run = { network: false, timeoutMs, signal, args: [directory, ...args] };
    return runConfined(`${lead}\n${command}${args.length > 0 ? ' "$@"' : ""}`, where, run);
  };
}

async function lintIn(where: Confinement, job: Job, { files, locate, host }: Context): Promise<Partial<Outcome>> {
  const [{ name, directory, setting }, root] = [job, where.dir];
  host.progress(`Running ${name}`);
  try {
    const { diagnostics, gaps } = await runJob(job, runnerIn(where, job, host), (path) => existsSync(join(root, path)));
    const batch = {
      label: `The linter ${name}`,
      tool: (): string => name,
      root,
      directory,
      priority: setting.priority,
      diagnostics,
    };
    const checked = new Set(job.paths);
    return joinOutcomes([
      place(
        batch,
        files.filter(({ path }) => checked.has(path)),
        locate,
      ),
      { gaps },
    ]);
  } catch (error) {
    host.signal.throwIfAborted();
    return { gaps: [`The linter ${name} did not run: ${messageOf(error)}.`] };
  }
}

async function runJobs(jobs: readonly Job[], options: LintOptions, context: Context): Promise<Partial<Outcome>> {
  const { subject, host } = context;
  const names = [...new Set(jobs.map((job) => job.name))].join(", ");
  if (jobs.length === 0) return {};
  if (subject.guarded && !options.allowLinters) {
    return {
      notices: [
        `Linters did not run (${names}): they would run this change's code and configuration. If you trust it, pass --allow-linters.`,
      ],
    };
  }
  // The user's own work is linted where it stands, whatever sandbox a fix's checks are given.
  const { sandbox, readable, env } = confinementFor(subject.guarded, subject.guarded ? options : {}, host);
  const outcomes = await withCheckout(subject, sandbox !== "none", host.signal, async (dir, borrowed) => {
    const where = { sandbox, dir, readable: [...readable, ...borrowed], env: { ...env, NO_COLOR: "1" } };
    await assertSandbox(where, host.signal);
    const results: Partial<Outcome>[] = [];
    for (const job of jobs) results.push(await lintIn(where, job, context));
    return results;
  });
  if (outcomes === null)
    return {
      gaps: [`Linters did not run (${names}): the changed files are not at hand. Apply the diff in a checkout first.`],
    };
  const notices = subject.guarded
    ? [`Linters ran with this change's own code and configuration, as the operator allows (${names}).`]
    : [];
  return joinOutcomes([...outcomes, { notices }]);
}

/** Linters quote the code that they complain of. */
async function masked(outcome: Outcome, masker: Masker): Promise<Outcome> {
  const [gaps, notices, drafts] = await Promise.all([
    Promise.all(outcome.gaps.map(masker.text)),
    Promise.all(outcome.notices.map(masker.text)),
    Promise.all(
      outcome.drafts.map(async (each) => ({
        ...each,
        title: await masker.text(each.title),
        detail: await masker.text(each.detail),
      })),
    ),
  ]);
  return { ...outcome, gaps, notices, drafts };
}

/** What linters and their reports say about the changed lines. */
export async function lint(subject: Subject, policy: Policy, options: LintOptions, host: Host): Promise<Outcome> {
  const present = subject.change.files.filter((file) => file.status !== "removed");
  const files = present.filter(({ kind, path }) => kind === "text" && !policy.excluded(path) && !isSecretFile(path));
  const locate = locator([...((await subject.after?.list()) ?? []), ...present.map((file) => file.path)]);
  const context = { subject, files, locate, host };
  const jobs = jobsFor(
    policy.settings.linters,
    files.map((file) => file.path),
  );
  const reports = await Promise.all((options.lintReports ?? []).map((name) => readReport(name, context)));
  const outcome = joinOutcomes([...reports, await runJobs(jobs, options, context)]);
  return masked(outcome, createMasker(subject.change, host.env));
}
