import type { Evidence } from "../../learning/draft.ts";
import { draftIn } from "../../learning/proposals.ts";
import type { ProposalRow } from "../../store/schema.ts";
import { type Choices, Filter, type Paged, Pager } from "../controls.tsx";
import { Place } from "../finding.tsx";
import { Layout } from "../layout.tsx";
import { Action, Badge, Code, Empty, type Html, Outside, Prose, When } from "../parts.tsx";
import { link, type Visit } from "../visit.ts";

interface Props extends Choices {
  readonly visit: Visit;
  readonly open: boolean;
  readonly list: Paged<ProposalRow>;
}

const SETTLED = {
  applied: ["good", "Applied"],
  rejected: ["bad", "Rejected"],
  outdated: ["plain", "No longer fits the rules"],
} as const;

function Case({ event, url, number, path, line, words, code, after }: Evidence): Html {
  return (
    <li>
      <p class="facts">
        <Outside url={url}>{`${event} in #${number}`}</Outside>
        <Place path={path} line={line} />
      </p>
      {words && <blockquote class="words">{words}</blockquote>}
      {code && <Code text={code} />}
      {after && <small class="muted">became</small>}
      {after && <Code text={after} />}
    </li>
  );
}

function Proposal({ row, visit }: { readonly row: ProposalRow; readonly visit: Visit }): Html {
  const { title, note, evidence } = draftIn(row);
  const { id, state } = row;
  return (
    <article class="card item">
      <h3>
        {state !== "open" && <Badge tone={SETTLED[state][0]}>{SETTLED[state][1]}</Badge>} <Prose text={title} />
      </h3>
      <p class="muted facts">
        <span>{row.repository}</span>
        <code>{`${row.branch} at ${row.base.slice(0, 7)}`}</code>
        <When time={row.created_at} />
      </p>
      <p class="words">
        <Prose text={note} />
      </p>
      <Code text={row.patch} diff />
      <details open={evidence.length === 1}>
        <summary>Evidence ({evidence.length})</summary>
        <ul class="cases">
          {evidence.map((each) => (
            <Case {...each} />
          ))}
        </ul>
      </details>
      {state === "open" && (
        <footer class="row">
          <a class="button primary" href={link("patch", { id })}>
            Download patch
          </a>
          <Action to="reject" label="Reject" visit={visit} fields={{ id }} />
          <code class="muted">git apply plumbline-{id}.patch</code>
        </footer>
      )}
      {state === "rejected" && <Action to="restore" label="Restore" visit={visit} fields={{ id }} />}
    </article>
  );
}

export function ProposalsPage({ visit, open, list, repositories }: Props): Html {
  const tools = (
    <Filter visit={visit} repositories={repositories}>
      <select name="state" aria-label="State">
        <option value="open">Open</option>
        <option value="settled" selected={!open}>
          Settled
        </option>
      </select>
    </Filter>
  );
  const lead = "Edits of your rule files. Nothing changes until a person applies one.";
  return (
    <Layout title="Proposals" section="Proposals" visit={visit} lead={lead} tools={tools}>
      {list.items.length === 0 && (
        <Empty title={open ? "Nothing to decide" : "None has been applied or rejected"}>
          Proposals come from findings that people dismiss, and from faults that people catch and Plumbline misses.
        </Empty>
      )}
      {list.items.map((row) => (
        <Proposal row={row} visit={visit} />
      ))}
      <Pager visit={visit} list={list} />
    </Layout>
  );
}
