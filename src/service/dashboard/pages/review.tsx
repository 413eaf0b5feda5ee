import type { Finding, Review } from "../../../core/review.ts";
import { counted } from "../../../report/coverage.ts";
import type { FindingRow, ReviewRow } from "../../store/schema.ts";
import { compact, duration, whole } from "../figures.ts";
import { FindingCard } from "../finding.tsx";
import { Layout } from "../layout.tsx";
import { Code, Empty, type Html, Outside, Prose, Section, Stat, Table, When } from "../parts.tsx";
import { link, type Visit } from "../visit.ts";
import { FixRounds } from "./fix-rounds.tsx";
import { Verdict } from "./reviews.tsx";

const MOST_SHOWN = 100;

interface Props {
  readonly visit: Visit;
  readonly row: ReviewRow;
  readonly findings: readonly FindingRow[];
}

interface Group extends Omit<Props, "row"> {
  readonly title: string;
  readonly list: readonly (Finding & { readonly reason?: string })[];
}

function Rest({ of }: { readonly of: readonly unknown[] }): Html | null {
  if (of.length <= MOST_SHOWN) return null;
  return <p class="muted">The JSON report has the other {whole(of.length - MOST_SHOWN)}.</p>;
}

function Findings({ title, list, findings, visit }: Group): Html | null {
  if (list.length === 0) return null;
  // A finding keeps the id that it was posted under, through a rename.
  const rowOf = ({ id, rule, path, line, quote }: Finding): FindingRow | undefined =>
    findings.find((row) => row.id === id) ??
    findings.find((row) => row.rule === rule && row.path === path && row.line === line && row.quote === quote);
  return (
    <Section title={title} count={list.length}>
      {list.slice(0, MOST_SHOWN).map((finding) => (
        <FindingCard finding={finding} row={rowOf(finding)} visit={visit}>
          {finding.detail && (
            <p class="words">
              <Prose text={finding.detail} />
            </p>
          )}
          {finding.suggestion && (
            <details>
              <summary>Suggested change</summary>
              <Code text={finding.suggestion} />
            </details>
          )}
          {finding.reason && <p class="note words">Withheld: {finding.reason}</p>}
        </FindingCard>
      ))}
      <Rest of={list} />
    </Section>
  );
}

export function ReviewPage({ visit, row, findings }: Props): Html {
  const review = JSON.parse(row.report) as Review;
  const { violations, suggestions, shadow, withheld, files, usage } = review;
  const left = files.filter(({ reason }) => reason !== null);
  const lead = (
    <span class="facts">
      <Verdict {...row} />
      <Outside url={row.url}>{`${row.repository}#${row.number}`}</Outside>
      <code>{row.head.slice(0, 7)}</code>
      <When time={row.created_at} />
    </span>
  );
  const tools = (
    <a class="button" href={link("report", { id: row.id })}>
      JSON report
    </a>
  );
  return (
    <Layout title={row.title || "Untitled"} section="Reviews" visit={visit} lead={lead} tools={tools}>
      {review.summary && (
        <p class="words">
          <Prose text={review.summary} />
        </p>
      )}
      {[review.reason, ...review.notices].map(
        (text) =>
          text && (
            <p class="note warn words">
              <Prose text={text} />
            </p>
          ),
      )}
      <div class="stats">
        <Stat label="Findings" value={whole(violations.length + suggestions.length)}>
          {whole(violations.length)} blocking
        </Stat>
        <Stat label="Files" value={whole(files.length)}>
          {whole(files.filter(({ status }) => status === "skipped").length)} skipped
        </Stat>
        <Stat label="Tokens" value={compact(row.prompt_tokens + row.reply_tokens)}>
          {review.model ?? "rules only"}
        </Stat>
        <Stat label="Latency" value={duration(row.latency_ms)}>
          {counted(usage.requests, "request")}, {whole(usage.cacheHits)} from the cache
        </Stat>
      </div>
      {violations.length + suggestions.length === 0 && (
        <Empty title="No findings">
          {row.status === "complete" ? "This review had nothing to report." : "But this review is not complete."}
        </Empty>
      )}
      <Findings title="Blocking" list={violations} findings={findings} visit={visit} />
      <Findings title="Suggestions" list={suggestions} findings={findings} visit={visit} />
      <FixRounds json={row.fix_rounds} />
      <Findings title="Shadow findings, not posted" list={shadow} findings={findings} visit={visit} />
      <Findings title="Withheld" list={withheld} findings={[]} visit={visit} />
      {left.length > 0 && (
        <Section title="Files not fully reviewed" count={left.length}>
          <Table head={["File", "Status", "Reason"]}>
            {left.slice(0, MOST_SHOWN).map(({ path, status, reason }) => (
              <tr>
                <td class="words">
                  <code>{path}</code>
                </td>
                <td>{status}</td>
                <td class="words">{reason}</td>
              </tr>
            ))}
          </Table>
          <Rest of={left} />
        </Section>
      )}
    </Layout>
  );
}
