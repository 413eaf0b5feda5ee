import { type Context, Hono } from "hono";
import * as z from "zod";
import { findingsOn } from "../learning/outcomes.ts";
import type { Store } from "../store/store.ts";
import { PERIODS } from "./controls.tsx";
import { findingsOfRule, openProposalCount, paged, proposalsIn, reviewsIn } from "./lists.ts";
import { OverviewPage } from "./pages/overview.tsx";
import { ProposalsPage } from "./pages/proposals.tsx";
import { QueuePage } from "./pages/queue.tsx";
import { ReviewPage } from "./pages/review.tsx";
import { ReviewsPage } from "./pages/reviews.tsx";
import { RulePage } from "./pages/rule.tsx";
import { RulesPage } from "./pages/rules.tsx";
import { type Dashboard, problem, visitOf } from "./request.tsx";
import { type Period, RULE_KEY, type RuleTotal, repositoriesIn, ruleTotals, trendOf } from "./totals.ts";

const JOBS_SHOWN = 100;
const REPOSITORIES_A_PAGE = 10;
const pageNumber = z.coerce.number().int().min(1).max(1_000_000).catch(1);

function pageIn(c: Context): number {
  return pageNumber.parse(c.req.query("page"));
}

function periodIn(c: Context<Dashboard>, usual: number): Period {
  const days = PERIODS.find((each) => each === Number(c.req.query("days"))) ?? usual;
  return { repository: visitOf(c).repository, days };
}

export function pageRoutes({ db, queue }: Store): Hono<Dashboard> {
  return new Hono<Dashboard>()
    .get("/overview", async (c) => {
      const period = periodIn(c, 30);
      const [buckets, jobs] = [await trendOf(db, period), await queue.counts()];
      const [proposals, repositories] = [await openProposalCount(db, period.repository), await repositoriesIn(db)];
      return c.html(
        <OverviewPage visit={visitOf(c)} days={period.days} {...{ buckets, jobs, proposals, repositories }} />,
      );
    })
    .get("/queue", async (c) => {
      const lists = (["failed", "running", "waiting"] as const).map((state) => queue.list(state, JOBS_SHOWN));
      const jobs = (await Promise.all(lists)).flat();
      return c.html(<QueuePage visit={visitOf(c)} jobs={jobs} counts={await queue.counts()} />);
    })
    .get("/reviews", async (c) => {
      const visit = visitOf(c);
      const list = await reviewsIn(db, visit.repository, pageIn(c));
      return c.html(<ReviewsPage visit={visit} list={list} repositories={await repositoriesIn(db)} />);
    })
    .get("/review", async (c) => {
      const query = db.selectFrom("reviews").selectAll();
      const row = await query.where("id", "=", c.req.query("id") ?? "").executeTakeFirst();
      if (!row) return problem(c, 404, "There is no such review. Old ones are cleared away.");
      return c.html(<ReviewPage visit={visitOf(c)} row={row} findings={await findingsOn(db, row)} />);
    })
    .get("/rules", async (c) => {
      const { repository, days } = periodIn(c, 90);
      const repositories = await repositoriesIn(db);
      const names = repository ? [repository] : repositories;
      const list = await paged(pageIn(c), async (size, from) => names.slice(from, from + size), REPOSITORIES_A_PAGE);
      const totals: RuleTotal[][] = [];
      for (const name of list.items) totals.push(await ruleTotals(db, { repository: name, days }));
      return c.html(<RulesPage visit={visitOf(c)} totals={totals.flat()} {...{ list, repositories, days }} />);
    })
    .get("/rule", async (c) => {
      const period = periodIn(c, 90);
      const isNamed = (total: RuleTotal): boolean =>
        RULE_KEY.every((name) => String(total[name] ?? "") === (c.req.query(name) ?? ""));
      const total = (await ruleTotals(db, period)).find(isNamed);
      if (!total) return problem(c, 404, `That rule has no findings in the last ${period.days} days.`);
      const { tally: _, advice: __, ...key } = total;
      const list = await findingsOfRule(db, key, period.days, pageIn(c));
      return c.html(<RulePage visit={visitOf(c)} total={total} days={period.days} list={list} />);
    })
    .get("/proposals", async (c) => {
      const [visit, open] = [visitOf(c), c.req.query("state") !== "settled"];
      const list = await proposalsIn(db, visit.repository, open, pageIn(c));
      return c.html(<ProposalsPage visit={visit} open={open} list={list} repositories={await repositoriesIn(db)} />);
    });
}
