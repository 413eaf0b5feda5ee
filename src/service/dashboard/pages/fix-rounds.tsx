import * as z from "zod";
import { counted } from "../../../report/coverage.ts";
import { Place } from "../finding.tsx";
import { Badge, Code, type Html, Prose, Section, type Tone } from "../parts.tsx";

const text = z.string().nullable().catch(null);
const outcome = z.object({
  state: text,
  title: text,
  path: text,
  line: z.number().nullable().catch(null),
  note: text,
});
/** Read leniently, since rows outlive the version that wrote them. */
const fixRun = z.object({
  ...{ delivery: text, reason: text, commit: text, stop: text, patch: text },
  rounds: z.number().catch(1),
  outcomes: z.array(outcome).catch([]),
});

const TONES: Readonly<Record<string, Tone>> = { fixed: "good", failed: "bad", disputed: "warn" };
const STOPS: Readonly<Record<string, string>> = {
  clean: "Nothing was left to fix.",
  "no-progress": "The last round improved nothing.",
  repeat: "The fixer repeated itself.",
  limit: "It reached the limit of rounds.",
};

export function FixRounds({ json }: { readonly json: string }): Html | null {
  const runs = z.array(fixRun).catch([]).parse(JSON.parse(json));
  if (runs.length === 0) return null;
  return (
    <Section title="Fix rounds">
      {runs.map(({ delivery, reason, commit, stop, patch, rounds, outcomes }) => (
        <article class="card item">
          <h3>
            <Badge tone={delivery === "pushed" ? "good" : "warn"}>
              {delivery === "pushed" ? "Pushed" : "Not pushed"}
            </Badge>{" "}
            {counted(rounds, "round")} {commit && <code>{commit.slice(0, 7)}</code>}
          </h3>
          <p class="muted words">
            <Prose text={reason ?? STOPS[stop ?? ""] ?? ""} />
          </p>
          {outcomes.map(({ state, title, path, line, note }) => (
            <p class="words">
              <Badge tone={TONES[state ?? ""]}>{state}</Badge> <Prose text={title ?? ""} />{" "}
              <span class="muted">
                <Place path={path} line={line} /> <Prose text={note ?? ""} />
              </span>
            </p>
          ))}
          {patch && (
            <details>
              <summary>The patch</summary>
              <Code text={patch} diff />
            </details>
          )}
        </article>
      ))}
    </Section>
  );
}
