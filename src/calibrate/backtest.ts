import { createMasker, type Masker } from "../checks/secrets/masker.ts";
import { sideLines } from "../checks/side-text.ts";
import type { Change, Side } from "../core/change.ts";
import type { Draft, Outcome } from "../core/outcome.ts";
import { overlapped } from "../core/overlapped.ts";
import type { Answer, Question } from "../core/question.ts";
import { estimateTokens } from "../core/tokens.ts";
import type { Rule } from "../policy/rule.ts";
import { UNASKED } from "../review/rules/actions.ts";
import { kindOf, type RuleSummary } from "./catalogue.ts";
import { type Bench, tryRules } from "./trial.ts";

/** Parsing, git and a model all work off this thread, and so on one commit while it matches another. */
const COMMITS_AT_ONCE = 4;
const QUOTED_LINES = 8;
const QUOTED_COLUMNS = 300;

interface Sample {
  readonly commit: string;
  readonly path: string | null;
  readonly line: number | null;
  readonly side: Side;
  /** Masked. */
  readonly quote: string | null;
  /** True for a match that a model would still have had to confirm. */
  readonly unasked: boolean;
}

interface RuleRecord {
  readonly rule: string;
  readonly kind: RuleSummary["kind"];
  hits: number;
  /** Matches whose question was not answered. */
  unasked: number;
  /** Commits with a hit or an unasked match. */
  commits: number;
  readonly samples: Sample[];
}

export interface Backtest {
  readonly commits: number;
  readonly skipped: readonly { readonly commit: string; readonly reason: string }[];
  readonly rules: readonly Readonly<RuleRecord>[];
  /** Estimated. A question that recurs is counted once, as the cache would answer it. */
  readonly cost: { readonly requests: number; readonly promptTokens: number };
  /** Requests that were sent and got no usable answer. */
  readonly failures: readonly string[];
  readonly notices: readonly string[];
}

/** A past commit's change, or why it cannot be read. */
export interface Past {
  readonly commit: string;
  readonly change: Change | string;
}

interface Trial {
  readonly commit: string;
  readonly change: Change;
  readonly masker: Masker;
  readonly outcome: Outcome;
}

interface BacktestOptions {
  readonly samples: number;
  /** The window that questions are sized for when no model answers them. */
  readonly contextTokens: number;
}

async function quoteOf({ path, line, endLine, side }: Draft, change: Change, masker: Masker): Promise<string | null> {
  const file = change.files.find((each) => each.path === path);
  if (!file || line === null) return null;
  return sideLines(await masker.file(file), side)
    .slice(line - 1, Math.min(endLine ?? line, line + QUOTED_LINES - 1))
    .map((text) => text.slice(0, QUOTED_COLUMNS))
    .join("\n");
}

/** Where a new commit's sample goes. One commit's many hits give way to it, so that samples show the rule's range. */
function freePlace({ samples }: RuleRecord, limit: number, firstOfCommit: boolean): number {
  if (samples.length < limit) return samples.length;
  if (!firstOfCommit) return -1;
  return samples.findLastIndex(({ commit }, index) => samples[index - 1]?.commit === commit);
}

/** Runs rules over past commits. Questions are costed, and are asked only if the bench has a model. */
export async function backtest(
  rules: readonly Rule[],
  history: AsyncIterable<Past>,
  bench: Bench,
  options: BacktestOptions,
): Promise<Backtest> {
  const [costs, failures, notices] = [new Map<string, number>(), new Set<string>(), new Set<string>()];
  const ask = async (question: Question): Promise<Answer> => {
    const { id, system, prompt, schema } = question;
    if (!costs.has(id)) costs.set(id, estimateTokens(system + prompt + JSON.stringify(schema)));
    const answer = await bench.model?.ask(question);
    if (answer?.ok === false) failures.add(answer.reason);
    return answer ?? { ok: false, reason: "It was not asked." };
  };
  const costed = { ...bench, model: { ask, contextTokens: bench.model?.contextTokens ?? options.contextTokens } };
  // Shadow rules do not hide one another, so each gets its own count.
  const shadows = rules.map((rule) => ({ ...rule, shadow: true }));
  const records = new Map<string | null, RuleRecord>(
    rules.map((rule) => [rule.id, { rule: rule.id, kind: kindOf(rule), hits: 0, unasked: 0, commits: 0, samples: [] }]),
  );
  const skipped: Backtest["skipped"][number][] = [];
  let commits = 0;

  async function tryCommit({ commit, change }: Past): Promise<Trial | Backtest["skipped"][number]> {
    if (typeof change === "string") return { commit, reason: change };
    const masker = createMasker(change, bench.env);
    return { commit, change, masker, outcome: await tryRules(shadows, change, costed, { guarded: true, masker }) };
  }

  for await (const trial of overlapped(history, COMMITS_AT_ONCE, tryCommit)) {
    if ("reason" in trial) {
      skipped.push(trial);
      continue;
    }
    const { commit, change, masker, outcome } = trial;
    commits++;
    for (const notice of outcome.notices) if (notice.includes("did not run")) notices.add(notice);
    const seen = new Set<RuleRecord>();
    for (const draft of [...outcome.drafts, ...outcome.withheld.filter(({ reason }) => reason.includes(UNASKED))]) {
      const record = records.get(draft.rule) as RuleRecord;
      const [unasked, first] = ["reason" in draft, !seen.has(record)];
      seen.add(record);
      record[unasked ? "unasked" : "hits"]++;
      if (first) record.commits++;
      const place = freePlace(record, options.samples, first);
      if (place < 0) continue;
      record.samples.splice(place, 1);
      const { path, line, side } = draft;
      record.samples.push({ commit, path, line, side, quote: await quoteOf(draft, change, masker), unasked });
    }
  }
  const cost = { requests: costs.size, promptTokens: [...costs.values()].reduce((sum, tokens) => sum + tokens, 0) };
  return { commits, skipped, rules: [...records.values()], cost, failures: [...failures], notices: [...notices] };
}
