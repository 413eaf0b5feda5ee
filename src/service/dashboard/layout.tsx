import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { Action, type Html } from "./parts.tsx";
import { link, type Visit } from "./visit.ts";

const SECTIONS = ["Overview", "Queue", "Reviews", "Rules", "Proposals"] as const;

interface Page {
  readonly title: string;
  readonly section?: (typeof SECTIONS)[number];
  readonly visit: Visit;
  /** Beside the title. */
  readonly tools?: Child;
  readonly lead?: Child;
  readonly children?: Child;
}

export function Document({ title, children }: Pick<Page, "title" | "children">): Html {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · Plumbline`}</title>
          <link rel="stylesheet" href="style.css" />
          <link rel="icon" href="icon.svg" />
        </head>
        <body>{children}</body>
      </html>
    </>
  );
}

export function Brand(): Html {
  return (
    <a class="brand" href="overview">
      <img src="icon.svg" alt="" width="22" height="22" />
      Plumbline
    </a>
  );
}

export function Layout({ title, section, visit, tools, lead, children }: Page): Html {
  return (
    <Document title={title}>
      <header class="top">
        <div>
          <Brand />
          <nav aria-label="Sections">
            {SECTIONS.map((name) => (
              <a
                href={link(name.toLowerCase(), { repository: visit.repository })}
                aria-current={name === section ? "page" : undefined}
              >
                {name}
              </a>
            ))}
          </nav>
          {visit.formKey && <Action to="logout" label="Sign out" visit={visit} quiet />}
        </div>
      </header>
      <main>
        <div class="heading">
          <div>
            <h1>{title}</h1>
            {lead && <p class="muted">{lead}</p>}
          </div>
          {tools}
        </div>
        {children}
      </main>
    </Document>
  );
}
