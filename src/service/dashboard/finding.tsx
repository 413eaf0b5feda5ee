import type { Child } from "hono/jsx";
import type { Finding } from "../../core/review.ts";
import { type FindingRow, pullOf } from "../store/schema.ts";
import { Action, Badge, Code, type Html, Outside, Prose, type Tone } from "./parts.tsx";
import type { Visit } from "./visit.ts";

type Shown = Pick<Finding, "title" | "priority" | "rule" | "source" | "path" | "line" | "quote">;

const PRIORITY_TONES: Readonly<Record<string, Tone>> = { P0: "bad", P1: "warn" };
const OUTCOMES: Readonly<Record<FindingRow["outcome"], readonly [Tone, string, string]>> = {
  open: ["info", "Open", "Open"],
  fixed: ["good", "Fixed", "Code changed"],
  dismissed: ["bad", "Dismissed", "Dismissed"],
  ignored: ["warn", "Ignored at merge", "Merged as it was"],
  abandoned: ["plain", "Closed unmerged", "Closed unmerged"],
};

export function ruleName({ rule, source }: Pick<Finding, "rule" | "source">): string {
  return rule ?? (source === "guideline" ? "Guideline documents" : "The model's own findings");
}

export function Place({ path, line }: Pick<Finding, "path" | "line">): Html {
  return path === null ? <span>The whole change</span> : <code>{line === null ? path : `${path}:${line}`}</code>;
}

function Outcome({ row, visit }: { readonly row: FindingRow; readonly visit: Visit }): Html {
  const [tone, posted, shadow] = OUTCOMES[row.outcome];
  const back = `${visit.here}#f-${row.number}-${row.id}`;
  return (
    <footer class="row">
      <Badge tone={row.shadow && row.outcome === "ignored" ? "plain" : tone}>{row.shadow ? shadow : posted}</Badge>
      <span class="grow muted">
        {row.dismissed_by && <Outside url={row.url}>by {row.dismissed_by}</Outside>}
        {row.reason && `: ${row.reason}`}
      </span>
      {row.thumbs_up > 0 && <Badge tone="good">{row.thumbs_up} up</Badge>}
      {row.thumbs_down > 0 && <Badge tone="bad">{row.thumbs_down} down</Badge>}
      {(["right", "wrong"] as const).map((label) => (
        <Action
          to="mark"
          label={label === "right" ? "Right" : "False alarm"}
          visit={visit}
          pressed={row.label === label}
          fields={{ ...pullOf(row), id: row.id, label: row.label === label ? "none" : label, back }}
        />
      ))}
    </footer>
  );
}

interface CardProps {
  readonly finding: Shown;
  /** What became of it, if it was recorded. */
  readonly row?: FindingRow;
  readonly visit: Visit;
  readonly aside?: Child;
  readonly children?: Child;
}

export function FindingCard({ finding, row, visit, aside, children }: CardProps): Html {
  return (
    <article class="card item" id={row && `f-${row.number}-${row.id}`}>
      <h3>
        <Badge tone={PRIORITY_TONES[finding.priority]}>{finding.priority}</Badge> <Prose text={finding.title} />
      </h3>
      <p class="muted facts">
        <Place path={finding.path} line={finding.line} />
        {aside ?? <span>{ruleName(finding)}</span>}
      </p>
      {finding.quote && <Code text={finding.quote} />}
      {children}
      {row && <Outcome row={row} visit={visit} />}
    </article>
  );
}
