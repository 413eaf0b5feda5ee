import type { Review } from "../../../core/review.ts";
import { type Choices, Filter, type Paged, Pager } from "../controls.tsx";
import { compact, duration } from "../figures.ts";
import { Layout } from "../layout.tsx";
import type { ListedReview } from "../lists.ts";
import { Badge, Empty, type Html, Table, When } from "../parts.tsx";
import { link, type Visit } from "../visit.ts";

const VERDICTS = {
  pass: ["good", "Pass"],
  "needs-changes": ["bad", "Needs changes"],
  inconclusive: ["warn", "Inconclusive"],
} as const;
const STATUSES = { complete: null, partial: "Partial", failed: "Failed", skipped: "Skipped" };

export function Verdict({ verdict, status }: Pick<Review, "verdict" | "status">): Html {
  const [tone, text] = VERDICTS[verdict];
  return (
    <>
      <Badge tone={tone}>{text}</Badge> {STATUSES[status] && <Badge tone="warn">{STATUSES[status]}</Badge>}
    </>
  );
}

export function ReviewsPage(props: Choices & { readonly visit: Visit; readonly list: Paged<ListedReview> }): Html {
  const { visit, list, repositories } = props;
  const tools = <Filter visit={visit} repositories={repositories} />;
  return (
    <Layout title="Reviews" section="Reviews" visit={visit} lead="Every posted review, newest first." tools={tools}>
      {list.items.length === 0 ? (
        <Empty title="No reviews here">A review is listed once it has been posted on its pull request.</Empty>
      ) : (
        <Table head={["Pull request", "Verdict", "#Tokens", "#Latency", "#Posted"]}>
          {list.items.map((row) => (
            <tr>
              <td class="wide">
                <a href={link("review", { id: row.id })}>{row.title || "Untitled"}</a>
                <small class="muted facts">
                  <span>{`${row.repository}#${row.number}`}</span>
                  <code>{row.head.slice(0, 7)}</code>
                </small>
              </td>
              <td>
                <Verdict {...row} /> {Boolean(row.fixed) && <Badge tone="info">Fix run</Badge>}
              </td>
              <td class="number">{compact(row.prompt_tokens + row.reply_tokens)}</td>
              <td class="number">{duration(row.latency_ms)}</td>
              <td class="number">
                <When time={row.created_at} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      <Pager visit={visit} list={list} />
    </Layout>
  );
}
