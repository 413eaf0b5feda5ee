import { acceptanceOf, falseAlarmsOf } from "../../learning/acceptance.ts";
import type { FindingRow } from "../../store/schema.ts";
import { AdviceBadge, adviceText } from "../advice.tsx";
import { type Paged, Pager } from "../controls.tsx";
import { percent, whole } from "../figures.ts";
import { FindingCard, ruleName } from "../finding.tsx";
import { Layout } from "../layout.tsx";
import { type Html, Outside, Prose, Section, Stat, When } from "../parts.tsx";
import type { RuleTotal } from "../totals.ts";
import { link, type Visit } from "../visit.ts";

interface Props {
  readonly visit: Visit;
  readonly total: RuleTotal;
  readonly days: number;
  readonly list: Paged<FindingRow>;
}

export function RulePage({ visit, total, days, list }: Props): Html {
  const { tally, repository } = total;
  const shadow = total.shadow === 1;
  const lead = `In ${repository}${shadow ? ", in shadow mode" : ""}, over the last ${days} days.`;
  return (
    <Layout title={ruleName(total)} section="Rules" visit={visit} lead={lead}>
      <p class="card item">
        <span>
          <AdviceBadge total={total} /> <Prose text={adviceText(total)} />
        </span>
      </p>
      <div class="stats">
        <Stat label="Findings" value={whole(tally.findings)}>
          {whole(tally.fixed)} {shadow ? "whose code then changed" : "fixed"}
        </Stat>
        {shadow ? (
          <Stat label="Marked" value={whole(tally.marked)}>
            by a person, on this dashboard
          </Stat>
        ) : (
          <Stat label="Acceptance" value={percent(acceptanceOf(tally))}>
            {whole(tally.ignored)} ignored at merge
          </Stat>
        )}
        <Stat label="False alarms" value={percent(falseAlarmsOf(tally, shadow))}>
          {whole(tally.wrong)} judged wrong
        </Stat>
      </div>
      <Section title="Findings, newest first">
        {list.items.map((row) => {
          const aside = (
            <>
              <Outside url={row.url}>#{row.number}</Outside>
              <a href={link("review", { id: row.review_id })}>Review</a>
              <When time={row.created_at} />
            </>
          );
          return <FindingCard finding={row} row={row} visit={visit} aside={aside} />;
        })}
      </Section>
      <Pager visit={visit} list={list} />
    </Layout>
  );
}
