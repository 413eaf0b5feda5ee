import { openModel } from "../../app/model.ts";
import { MODEL_DEFAULTS } from "../../app/model-defaults.ts";
import type { Answer, Model, Question } from "../../core/question.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { tokenAccount } from "../store/token-use.ts";
import type { Run } from "./run.ts";

/** Why questions went unanswered. A run's own budgets are not listed: waiting does not lift them. */
export type Shortfall = "outage" | "daily-budget";

const RUN_BUDGET = /\(--max-(tokens|requests)\)/;

/** Lends `use` a model that draws on the repository's daily budget, or null if none is named. */
export async function withMeteredModel<Result>(
  { db, pull, settings, host }: Run,
  use: (model: Model | null, shortfalls: ReadonlySet<Shortfall>) => Promise<Result>,
): Promise<Result> {
  const { review: options, dailyTokens } = settings;
  const shortfalls = new Set<Shortfall>();
  // With no tokens to spend, this one answers only from the cache, which the budget must not stand in the way of.
  const cached = await openModel({ ...options, maxTokens: 0 }, host);
  if (!cached) return use(null, shortfalls);
  const account = tokenAccount(db, pull);
  const left = Math.max(0, dailyTokens - (await account.used()));
  const forRun = options.maxTokens ?? MODEL_DEFAULTS.maxTokens;
  const paid = (await openModel({ ...options, maxTokens: Math.min(left, forRun) }, host)) ?? cached;
  let charged = 0;

  const overBudget = (): Answer => {
    shortfalls.add("daily-budget");
    const reason = `The repository's daily budget of ${dailyTokens} tokens has too little left; it is renewed at midnight UTC.`;
    return { ok: false, reason };
  };
  const ask = async (question: Question): Promise<Answer> => {
    const known = await cached.ask(question);
    if (known.ok) return known;
    const estimate = estimateTokens(question.system) + estimateTokens(question.prompt);
    if (!(await account.charge(estimate, dailyTokens))) return overBudget();
    charged += estimate;
    const answer = await paid.ask(question);
    if (answer.ok) return answer;
    const budget = RUN_BUDGET.exec(answer.reason)?.[1];
    if (budget === "tokens" && left < forRun) return overBudget();
    if (!budget) shortfalls.add("outage");
    return answer;
  };
  const usage: Model["usage"] = () => ({ ...paid.usage(), cacheHits: cached.usage().cacheHits });
  const notices: Model["notices"] = () => [...new Set([...cached.notices(), ...paid.notices()])];
  try {
    return await use({ ...paid, ask, usage, notices }, shortfalls);
  } finally {
    const { promptTokens, replyTokens } = paid.usage();
    await account.charge(promptTokens + replyTokens - charged);
  }
}
