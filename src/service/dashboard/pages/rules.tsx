import { acceptanceOf, falseAlarmsOf, sumOf } from "../../learning/acceptance.ts";
import { AdviceBadge, byUrgency } from "../advice.tsx";
import { type Choices, Filter, type Paged, Pager } from "../controls.tsx";
import { NO_VALUE, percent, whole } from "../figures.ts";
import { ruleName } from "../finding.tsx";
import { Layout } from "../layout.tsx";
import { Badge, Empty, type Html, Table } from "../parts.tsx";
import type { RuleTotal } from "../totals.ts";
import { link, type Visit } from "../visit.ts";

interface Props extends Required<Choices> {
  readonly visit: Visit;
  readonly totals: readonly RuleTotal[];
  readonly list: Paged<string>;
}

const HEAD = [
  "Rule",
  "#Findings",
  "#Fixed",
  "#Dismissed",
  "#Ignored",
  "#Up / down",
  "#False alarms",
  "Acceptance",
  "Advice",
];

function RuleRow({ total, days }: { readonly total: RuleTotal; readonly days: number }): Html {
  const { tally, advice: _, ...key } = total;
  const posted = (text: string): string => (total.shadow ? NO_VALUE : text);
  const acceptance = total.shadow ? null : acceptanceOf(tally);
  return (
    <tr>
      <td class="wide">
        <a href={link("rule", { ...key, days })}>{ruleName(total)}</a> {total.shadow === 1 && <Badge>shadow</Badge>}
      </td>
      <td class="number">{whole(tally.findings)}</td>
      <td class="number">{whole(tally.fixed)}</td>
      <td class="number">{posted(whole(tally.dismissed))}</td>
      <td class="number">{posted(whole(tally.ignored))}</td>
      <td class="number">{posted(`${whole(tally.up)} / ${whole(tally.down)}`)}</td>
      <td class="number">{percent(falseAlarmsOf(tally, total.shadow === 1))}</td>
      <td>
        {acceptance !== null && <progress value={acceptance} />} {percent(acceptance)}
      </td>
      <td class="advice">
        <AdviceBadge total={total} />
      </td>
    </tr>
  );
}

export function RulesPage({ visit, totals, list, repositories, days }: Props): Html {
  const lead = "Acceptance is the share of settled findings that people fixed or agreed with.";
  const tools = <Filter visit={visit} repositories={repositories} days={days} />;
  return (
    <Layout title="Rules" section="Rules" visit={visit} lead={lead} tools={tools}>
      {totals.length === 0 && (
        <Empty title="No findings in this period">
          A rule is listed once it has found something, in shadow mode too.
        </Empty>
      )}
      {[...Map.groupBy(totals, ({ repository, forge }) => `${forge} ${repository}`).values()].map((own) => {
        const acceptance = acceptanceOf(sumOf(own.filter(({ shadow }) => !shadow).map(({ tally }) => tally)));
        return (
          <section>
            <h2 class="facts">
              {own[0]?.repository}
              <small class="muted">{own[0]?.forge}</small>
              {acceptance !== null && <Badge>{percent(acceptance)} accepted</Badge>}
            </h2>
            <Table head={HEAD}>
              {own.toSorted(byUrgency).map((total) => (
                <RuleRow total={total} days={days} />
              ))}
            </Table>
          </section>
        );
      })}
      <Pager visit={visit} list={list} />
    </Layout>
  );
}
