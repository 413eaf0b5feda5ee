import { history } from "../adapters/git/history.ts";
import { listCommits } from "../adapters/git/messages.ts";
import type { Repository } from "../adapters/git/repository.ts";
import { requireCommit } from "../adapters/git/revisions.ts";
import { type Backtest, backtest, type Past } from "../calibrate/backtest.ts";
import { chooseRules } from "../calibrate/catalogue.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Usage } from "../core/review.ts";
import type { Rule } from "../policy/rule.ts";
import { type ModelOptions, openModel } from "./model.ts";
import { MODEL_DEFAULTS } from "./model-defaults.ts";
import type { RulesOptions } from "./rules.ts";
import { benchOf, openHome } from "./rules-bench.ts";

export interface BacktestOptions extends RulesOptions, ModelOptions {
  readonly commits: number;
  /** The newest commit to try. */
  readonly head?: string;
  /** The most samples to keep of each rule. */
  readonly samples: number;
  /** Put the questions to the model. Otherwise they are only costed. */
  readonly ask?: boolean;
}

export interface BacktestReport extends Backtest {
  /** What `ask` really spent. */
  readonly usage: Usage | null;
}

/** Whether a rule can tell that a file outside its scope changed, or covers a script by its first line. */
function looksBeyondPaths(rule: Rule, path: string): boolean {
  return (
    rule.triggers.some((trigger) => trigger.type === "path" && trigger.without !== undefined) ||
    (rule.languages.length > 0 && !/\.[^/]+$/.test(path))
  );
}

async function* pastChanges(
  repository: Repository,
  rules: readonly Rule[],
  options: BacktestOptions,
  host: Host,
): AsyncGenerator<Past> {
  const head = await requireCommit(repository, options.head ?? "HEAD");
  const scopes = [...new Set(rules.map((rule) => rule.covers))];
  const includes = (path: string): boolean =>
    scopes.some((covers) => covers(path)) || rules.some((rule) => looksBeyondPaths(rule, path));
  let done = 0;
  try {
    for await (const past of history(repository, { head, count: options.commits, includes })) {
      host.signal.throwIfAborted();
      host.progress(`Commit ${++done} of at most ${options.commits}`);
      yield { commit: past.commit.id, change: past.subject ? past.subject.change : past.skipped };
    }
  } catch (error) {
    // Git stops at an object that it cannot read. What the newer commits showed still holds.
    if (done === 0 || !(error instanceof PlumblineError)) throw error;
    const rest = (await listCommits(repository, options.commits, ["--no-merges", head])).slice(done);
    for (const { id } of rest) yield { commit: id, change: `Git stopped before it. ${error.message}` };
  }
}

/** Runs today's rules over past commits: the named rules, on or off, else all that are on. */
export async function backtestRules(
  names: readonly string[],
  options: BacktestOptions,
  host: Host,
): Promise<BacktestReport> {
  const model = options.ask ? await openModel(options, host) : null;
  if (options.ask && !model)
    throw new PlumblineError("--ask needs a model", "Name one with --model or PLUMBLINE_MODEL.");
  const { repository, policy } = await openHome(options, host);
  if (!repository) {
    throw new PlumblineError(`${host.cwd} is not in a git repository`, "Run the backtest in the repository to try.");
  }
  const rules = names.length > 0 ? await chooseRules(names, policy) : policy.rules;
  const bench = benchOf(policy, model, host);
  // Costing must not call a team's services once for each old match.
  const offline = { ...bench, readUrl: async (): Promise<string> => "" };
  const result = await backtest(rules, pastChanges(repository, rules, options, host), model ? bench : offline, {
    samples: options.samples,
    contextTokens: options.contextTokens ?? MODEL_DEFAULTS.contextTokens,
  });
  const notices = [...policy.notices, ...result.notices, ...(model?.notices() ?? [])];
  return { ...result, notices, usage: model?.usage() ?? null };
}
