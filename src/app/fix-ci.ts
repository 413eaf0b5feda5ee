import { pause } from "../core/pause.ts";
import type { CiResult } from "../fix/report.ts";
import { statusName } from "../publish/apply.ts";
import type { Board } from "../publish/board.ts";
import { DEFAULT_INSTANCE } from "../report/marker.ts";

/** CI that has not shown itself by now is taken not to run. */
const START_MS = 120_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 15_000];

/** Waits for the statuses, checks and jobs that others report on a commit. */
export async function waitForCi({ forge, id, signal }: Board, commit: string, limitMs: number): Promise<CiResult> {
  const started = Date.now();
  let settled = "";
  for (let wait = FIRST_PAUSE_MS; ; wait = Math.min(wait * 2, LONGEST_PAUSE_MS)) {
    const statuses = (await forge.statuses(id.repository, commit)).filter(
      ({ name }) => name.split("/")[0] !== statusName(DEFAULT_INSTANCE),
    );
    const has = (...states: string[]): boolean => statuses.some(({ state }) => states.includes(state));
    const state =
      statuses.length === 0 ? "none" : has("failure", "error") ? "failure" : has("pending") ? "pending" : "success";
    const remaining = (state === "none" ? Math.min(START_MS, limitMs) : limitMs) - (Date.now() - started);
    // A quick job can pass before a slower one has shown itself, so success must be seen twice.
    const seen = state === "success" ? JSON.stringify(statuses) : "";
    if (state === "failure" || (seen !== "" && seen === settled) || remaining <= 0) return { state, statuses };
    settled = seen;
    await pause(Math.min(wait, remaining), signal);
  }
}
