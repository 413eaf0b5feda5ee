import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { linesOf } from "../../core/lines.ts";
import { printable } from "../../report/terminal.ts";
import { fromNow, whole } from "./figures.ts";
import type { Visit } from "./visit.ts";

export type Html = JSX.Element;
export type Tone = "good" | "bad" | "warn" | "info" | "plain";

const MOST_LINES = 400;

interface Holder {
  readonly children?: Child;
}

export function Badge({ tone = "plain", children }: Holder & { readonly tone?: Tone }): Html {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Empty({ title, children }: Holder & { readonly title: string }): Html {
  return (
    <div class="card empty">
      <strong>{title}</strong>
      <p class="muted">{children}</p>
    </div>
  );
}

export function Section({
  title,
  count,
  children,
}: Holder & { readonly title: string; readonly count?: number }): Html {
  return (
    <section>
      <h2>
        {title} {count !== undefined && <Badge>{whole(count)}</Badge>}
      </h2>
      {children}
    </section>
  );
}

/** A heading that starts with `#` is of a column of numbers. */
export function Table({ head, children }: Holder & { readonly head: readonly string[] }): Html {
  return (
    <div class="card scroll">
      <table>
        <thead>
          <tr>
            {head.map((name) => (
              <th class={name.startsWith("#") ? "number" : undefined}>{name.replace("#", "")}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Stat({ label, value, children }: Holder & { readonly label: string; readonly value: Child }): Html {
  return (
    <div class="card stat">
      <span class="muted">{label}</span>
      <strong>{value}</strong>
      <small class="muted">{children}</small>
    </div>
  );
}

export function When({ time }: { readonly time: number }): Html {
  const exact = new Date(time).toISOString();
  return (
    <time datetime={exact} title={exact}>
      {fromNow(time)}
    </time>
  );
}

/** A link to the forge. Any other kind of address is not followed. */
export function Outside({ url, children }: Holder & { readonly url: string }): Html {
  return /^https?:\/\//i.test(url) ? <a href={url}>{children}</a> : <span>{children}</span>;
}

/** Text in which backticks mark code, and nothing else is markup. */
export function Prose({ text }: { readonly text: string }): Html {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}

function lineClass(line: string): string | undefined {
  if (/^(\+\+\+ |--- |@@|diff |index )/.test(line)) return "muted";
  return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : undefined;
}

export function Code({ text, diff = false }: { readonly text: string; readonly diff?: boolean }): Html {
  const lines = linesOf(text.replaceAll("\r\n", "\n"));
  return (
    <pre>
      {lines.slice(0, MOST_LINES).map((line) => (
        <span class={diff ? lineClass(line) : undefined}>{`${printable(line)}\n`}</span>
      ))}
      {lines.length > MOST_LINES && <span class="muted">{whole(lines.length - MOST_LINES)} more lines</span>}
    </pre>
  );
}

interface ActionProps {
  readonly to: string;
  readonly label: string;
  readonly visit: Visit;
  readonly fields?: Readonly<Record<string, string | number>>;
  readonly quiet?: boolean;
  readonly pressed?: boolean;
}

export function Hidden({ fields }: Required<Pick<ActionProps, "fields">>): Html {
  return (
    <>
      {Object.entries(fields).map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
    </>
  );
}

export function Action({ to, label, visit, fields, quiet, pressed }: ActionProps): Html {
  return (
    <form method="post" action={to}>
      <Hidden fields={{ key: visit.formKey, back: visit.here, ...fields }} />
      <button type="submit" class={quiet ? "quiet" : undefined} aria-pressed={pressed}>
        {label}
      </button>
    </form>
  );
}
