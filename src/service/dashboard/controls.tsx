import type { Child } from "hono/jsx";
import type { Html } from "./parts.tsx";
import { link, type Visit } from "./visit.ts";

export const PERIODS = [7, 30, 90, 180];

/** What the filter offers, and the period chosen, on a page that has one. */
export interface Choices {
  readonly repositories: readonly string[];
  readonly days?: number;
}

export function Filter(props: Choices & { readonly visit: Visit; readonly children?: Child }): Html {
  const { visit, repositories, days, children } = props;
  return (
    <form class="row" method="get">
      {children}
      <select name="repository" aria-label="Repository">
        <option value="">All repositories</option>
        {[...new Set([...repositories, visit.repository])].filter(Boolean).map((name) => (
          <option selected={name === visit.repository}>{name}</option>
        ))}
      </select>
      {days !== undefined && (
        <select name="days" aria-label="Period">
          {PERIODS.map((period) => (
            <option value={period} selected={period === days}>
              Last {period} days
            </option>
          ))}
        </select>
      )}
      <button type="submit">Show</button>
    </form>
  );
}

/** One page of a list, counted from 1. */
export interface Paged<Item> {
  readonly items: readonly Item[];
  readonly page: number;
  readonly more: boolean;
}

export function Pager({ visit, list }: { readonly visit: Visit; readonly list: Paged<unknown> }): Html {
  const { page, more } = list;
  const [name = "", query] = visit.here.split("?");
  const to = (number: number): string =>
    link(name, { ...Object.fromEntries(new URLSearchParams(query)), page: number });
  return (
    <nav class="pager" aria-label="Pages">
      {page > 1 && (
        <a class="button" href={to(page - 1)}>
          Previous
        </a>
      )}
      {(page > 1 || more) && <span class="muted">Page {page}</span>}
      {more && (
        <a class="button" href={to(page + 1)}>
          Next
        </a>
      )}
    </nav>
  );
}
