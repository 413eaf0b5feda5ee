import type { Job, JobState } from "../../queue/queue.ts";
import { whole } from "../figures.ts";
import { Layout } from "../layout.tsx";
import { Action, Empty, type Html, Prose, Section, Table, When } from "../parts.tsx";
import type { Visit } from "../visit.ts";

interface Props {
  readonly visit: Visit;
  readonly jobs: readonly Job[];
  readonly counts: Readonly<Record<JobState, number>>;
}

const STATES = [
  ["failed", "Gave up"],
  ["running", "Running"],
  ["waiting", "Waiting"],
] as const;

function JobRow({ job, visit }: { readonly job: Job; readonly visit: Visit }): Html {
  return (
    <tr class="job">
      <td class="pull">
        {job.repository}#{job.number} <small class="muted">{job.forge}</small>
      </td>
      <td class="wide words">
        <Prose text={job.error ?? ""} />
      </td>
      <td class="number">{job.failures}</td>
      <td class="when">
        <When time={job.runAt} />
      </td>
      <td class="act">
        {job.state === "failed" && <Action to="retry" label="Retry" visit={visit} fields={{ id: job.id }} />}
      </td>
    </tr>
  );
}

export function QueuePage({ visit, jobs, counts }: Props): Html {
  const lead = "A job brings one pull request up to date. One that fails is tried again before it gives up.";
  return (
    <Layout title="Queue" section="Queue" visit={visit} lead={lead}>
      {jobs.length === 0 && <Empty title="All caught up">Nothing is waiting or running, and nothing has failed.</Empty>}
      {STATES.map(([state, title]) => {
        const own = jobs.filter((job) => job.state === state);
        return (
          own.length > 0 && (
            <Section title={title} count={counts[state]}>
              <Table head={["Pull request", "Last failure", "#Failures", state === "waiting" ? "Due" : "When", ""]}>
                {own.map((job) => (
                  <JobRow job={job} visit={visit} />
                ))}
              </Table>
              {counts[state] > own.length && <p class="muted">And {whole(counts[state] - own.length)} more.</p>}
            </Section>
          )
        );
      })}
    </Layout>
  );
}
