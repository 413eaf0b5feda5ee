import { openModel } from "../../app/model.ts";
import { MODEL_DEFAULTS } from "../../app/model-defaults.ts";
import type { Answer, Model, Question } from "../../core/question.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { tokenAccount } from "../store/token-use.ts";
import type { Run } from "./run.ts";

/** Why questions went unanswered. A run's own budgets are not listed: waiting does not lift them. */
export type Shortfall = "outage" | "daily-budget";

export interface Meter {
  /** A model that draws on the repository's daily budget, or null if none is named. */
  open(): Promise<Model | null>;
  readonly shortfalls: ReadonlySet<Shortfall>;
}

const RUN_BUDGET = /\(--max-(tokens|requests)\)/;

/** A question's estimate is charged before it is sent, and put right with its answer, or however `use` ends. */
export async function withMeter<Result>(run: Run, use: (meter: Meter) => Promise<Result>): Promise<Result> {
  const { review: options, dailyTokens } = run.settings;
  const account = tokenAccount(run.db, run.pull);
  const forRun = options.maxTokens ?? MODEL_DEFAULTS.maxTokens;
  const shortfalls = new Set<Shortfall>();
  const paying: Model[] = [];
  let [charged, underWay] = [0, 0];

  async function settle(): Promise<void> {
    const spent = paying.reduce((sum, model) => sum + model.usage().promptTokens + model.usage().replyTokens, 0);
    const owed = spent + underWay - charged;
    charged += owed;
    await account.charge(owed);
  }

  function overBudget(): Answer {
    shortfalls.add("daily-budget");
    const reason = `The repository's daily budget of ${dailyTokens} tokens has too little left; it is renewed at midnight UTC.`;
    return { ok: false, reason };
  }

  async function open(): Promise<Model | null> {
    const left = Math.max(0, dailyTokens - (await account.used()));
    // With no tokens to spend, the first answers only from the cache, which the budget must not stand in the way of.
    const [cached, paid] = await Promise.all(
      [0, Math.min(left, forRun)].map((maxTokens) => openModel({ ...options, maxTokens }, run.host)),
    );
    if (!cached || !paid) return null;
    paying.push(paid);
    return {
      ...paid,
      usage: () => ({ ...paid.usage(), cacheHits: cached.usage().cacheHits }),
      notices: () => [...new Set([...cached.notices(), ...paid.notices()])],
      async ask(question: Question): Promise<Answer> {
        const known = await cached.ask(question);
        if (known.ok) return known;
        const estimate = estimateTokens(question.system) + estimateTokens(question.prompt);
        if (!(await account.charge(estimate, dailyTokens))) return overBudget();
        charged += estimate;
        underWay += estimate;
        const answer = await paid.ask(question).finally(() => {
          underWay -= estimate;
        });
        await settle();
        if (answer.ok) return answer;
        const budget = RUN_BUDGET.exec(answer.reason)?.[1];
        if (budget === "tokens" && left < forRun) return overBudget();
        if (!budget) shortfalls.add("outage");
        return answer;
      },
    };
  }

  try {
    return await use({ open, shortfalls });
  } finally {
    await settle();
  }
}
