import { counted } from "../../../report/coverage.ts";
import { acceptanceOf, sumOf } from "../../learning/acceptance.ts";
import type { JobState } from "../../queue/queue.ts";
import { Chart } from "../chart.tsx";
import { type Choices, Filter } from "../controls.tsx";
import { compact, duration, percent, whole } from "../figures.ts";
import { Layout } from "../layout.tsx";
import { Empty, type Html, Stat } from "../parts.tsx";
import { type Bucket, daysInBucket } from "../totals.ts";
import { link, type Visit } from "../visit.ts";

interface Props extends Required<Choices> {
  readonly visit: Visit;
  readonly buckets: readonly Bucket[];
  readonly jobs: Readonly<Record<JobState, number>>;
  readonly proposals: number;
}

function Charts({ buckets }: Pick<Props, "buckets">): Html {
  const times = buckets.map(({ start }) => start);
  const series = (
    name: string,
    of: (bucket: Bucket) => number | null,
  ): { name: string; values: (number | null)[] } => ({
    name,
    values: buckets.map(of),
  });
  const shared = { times, empty: "No reviews in this period." };
  return (
    <div class="charts">
      <Chart {...shared} title="Reviews" kind="bars" format={compact} series={[series("Reviews", (b) => b.reviews)]} />
      <Chart
        {...shared}
        title="Acceptance, by when a finding was posted"
        kind="lines"
        top={1}
        format={percent}
        series={[series("Accepted", (b) => acceptanceOf(b.tally))]}
        empty="No finding has been fixed, dismissed or merged yet."
      />
      <Chart
        {...shared}
        title="Tokens"
        kind="bars"
        format={compact}
        series={[
          series("Prompt", (b) => b.promptTokens),
          series("Reply", (b) => b.replyTokens),
          series("Other work", (b) => b.otherTokens),
        ]}
        empty="No review in this period used a model."
      />
      <Chart
        {...shared}
        title="Latency"
        kind="lines"
        format={duration}
        series={[series("Median", (b) => b.median), series("95th percentile", (b) => b.slow)]}
      />
    </div>
  );
}

export function OverviewPage({ visit, buckets, jobs, proposals, repositories, days }: Props): Html {
  const { repository } = visit;
  const total = (of: (bucket: Bucket) => number): number => buckets.reduce((sum, bucket) => sum + of(bucket), 0);
  const [reviews, tokens] = [total((b) => b.reviews), total((b) => b.promptTokens + b.replyTokens)];
  const tally = sumOf(buckets.map((bucket) => bucket.tally));
  const width = daysInBucket(days);
  return (
    <Layout
      title="Overview"
      section="Overview"
      visit={visit}
      lead={`Each bar or point is ${width === 1 ? "a day" : `${width} days`}, in UTC.`}
      tools={<Filter visit={visit} repositories={repositories} days={days} />}
    >
      {jobs.failed > 0 && (
        <p class="note bad">
          {counted(jobs.failed, "job")} gave up. <a href="queue">See why, and retry</a>
        </p>
      )}
      <div class="stats">
        <Stat label="Reviews" value={<a href={link("reviews", { repository })}>{whole(reviews)}</a>}>
          {counted(tally.findings, "finding")}
        </Stat>
        <Stat
          label="Acceptance"
          value={<a href={link("rules", { repository, days })}>{percent(acceptanceOf(tally))}</a>}
        >
          {whole(tally.right)} of {whole(tally.right + tally.wrong + tally.ignored)} settled
        </Stat>
        <Stat label="Tokens" value={compact(tokens + total((b) => b.otherTokens))}>
          {compact(Math.round(tokens / Math.max(reviews, 1)))} a review
        </Stat>
        <Stat label="Waiting" value={<a href="queue">{whole(jobs.waiting)}</a>}>
          {whole(jobs.running)} running
        </Stat>
        <Stat label="Proposals" value={<a href={link("proposals", { repository })}>{whole(proposals)}</a>}>
          for a person to decide
        </Stat>
      </div>
      {repositories.length > 0 ? (
        <Charts buckets={buckets} />
      ) : (
        <Empty title="No reviews yet">
          Open a pull request in a repository that the service's account can see. Charts of tokens, latency and
          acceptance start with its review.
        </Empty>
      )}
    </Layout>
  );
}
