import { EventEmitter, once } from "node:events";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import type { Model } from "../core/question.ts";
import type { Review } from "../core/review.ts";
import { homeOf, openConfined } from "./mcp-case.ts";
import { type HostModel, hostModel } from "./mcp-host-model.ts";
import { openModel } from "./model.ts";
import { type Case, reviewCase } from "./review.ts";
import { recordReview } from "./review-log.ts";
import type { ReviewOptions, Target } from "./review-options.ts";

export interface RunRequest {
  readonly target: Target;
  readonly options: ReviewOptions;
  /** Who answers the questions. By default the operator's model, if one is named, and otherwise the agent. */
  readonly reviewer?: "agent" | "model" | "rules";
  /** What the report calls the agent. */
  readonly agent: string;
  /** Linters run the project's own commands, which a read-only tool must not do. */
  readonly linters: boolean;
}

export type RunState =
  | { readonly kind: "running"; readonly progress: string }
  | { readonly kind: "questions"; readonly agent: HostModel; readonly byRules: Review }
  | { readonly kind: "done"; readonly review: Review; readonly logId: string | null }
  | { readonly kind: "failed"; readonly error: unknown };

/** A review that goes on between calls, so that no call has to last as long as it does. */
export interface Run {
  readonly opened: Promise<Case>;
  state(): RunState;
  /** Passes on progress until the review needs answers or ends, the time is up, or the caller's signal aborts. */
  wait(ms: number, caller: Pick<Host, "signal" | "progress">): Promise<void>;
  cancel(): void;
}

function labelOf(target: Target, { change }: Review): string {
  if (target.kind === "paths") return target.paths.join(" ");
  if (target.kind === "commit") return `commit ${target.rev}`;
  if (target.kind === "range") return `${target.base}...${target.head ?? "HEAD"}`;
  return change.pullRequest?.url ?? target.kind;
}

function withoutLinters({ subject, policy }: Case): Case {
  return { subject, policy: { ...policy, settings: { ...policy.settings, linters: [] } } };
}

function linterNotices({ policy }: Case, { linters, reviewer }: RunRequest): string[] {
  if (policy.settings.linters.length > 0) {
    return linters ? [] : ["Linters did not run. Call run_lint, or start the server with --allow-linters."];
  }
  return linters && reviewer === "rules" ? ["No linter is configured (settings.linters), so only rules ran."] : [];
}

async function configuredModel({ reviewer, options }: RunRequest, host: Host): Promise<Model | null> {
  if (reviewer === "agent" || reviewer === "rules") return null;
  const model = await openModel(options, host);
  if (model || reviewer === undefined) return model;
  throw new PlumblineError(
    "The server has no model.",
    'Answer the questions yourself with reviewer "agent", or have the user start the server with --model.',
  );
}

/** A log that cannot be written does not cost the review. */
async function logged(review: Review, target: Target, host: Host): Promise<RunState> {
  try {
    const about = { directory: await homeOf(host), target: labelOf(target, review) };
    return { kind: "done", review, logId: await recordReview(review, about, host.env) };
  } catch (error) {
    const notices = [...review.notices, `The review is not in the log: ${messageOf(error)}`];
    return { kind: "done", review: { ...review, notices }, logId: null };
  }
}

/** Starts the command line's own pipeline in the background. It ends with the server's signal, if not before. */
export function startRun(request: RunRequest, server: Host): Run {
  const { target, options } = request;
  const stopping = new AbortController();
  const events = new EventEmitter().setMaxListeners(0);
  let latest = "Reading the change";
  let asking: Extract<RunState, { kind: "questions" }> | undefined;
  let ended: RunState | undefined;
  const host: Host = {
    ...server,
    signal: AbortSignal.any([server.signal, stopping.signal]),
    progress(message: string): void {
      latest = message;
      events.emit("progress", message);
    },
  };
  const opened = openConfined(target, options, host);

  async function agentFor(whole: Case): Promise<Model> {
    const byRules = await reviewCase(withoutLinters(whole), null, { ...options, lintReports: [] }, host);
    const agent = hostModel(request.agent, host.signal, () => events.emit("pause"));
    asking = { kind: "questions", agent, byRules };
    return agent;
  }

  async function review(): Promise<RunState> {
    const [whole, configured] = await Promise.all([opened, configuredModel(request, host)]);
    const model = configured ?? (request.reviewer === "rules" ? null : await agentFor(whole));
    const made = await reviewCase(request.linters ? whole : withoutLinters(whole), model, options, host);
    return logged({ ...made, notices: [...made.notices, ...linterNotices(whole, request)] }, target, host);
  }

  function end(last: RunState): void {
    ended ??= last;
    events.emit("pause");
  }

  function state(): RunState {
    return ended ?? (asking?.agent.round().length ? asking : { kind: "running", progress: latest });
  }

  review().then(end, (error: unknown) => end({ kind: "failed", error }));
  return {
    opened,
    state,
    async wait(ms: number, { signal, progress }: Pick<Host, "signal" | "progress">): Promise<void> {
      if (state().kind !== "running") return;
      const timer = setTimeout(() => events.emit("pause"), ms);
      events.on("progress", progress);
      try {
        await once(events, "pause", { signal });
      } finally {
        clearTimeout(timer);
        events.off("progress", progress);
      }
    },
    cancel(): void {
      const error = new PlumblineError("The review was cancelled.", "Call start_review to begin again.");
      end({ kind: "failed", error });
      stopping.abort(error);
    },
  };
}
