import * as z from "zod";
import { commitId, mayCommand, type PullEvent, pullNumber, repositoryName } from "./event.ts";

const inProject = z.object({ project: z.object({ path_with_namespace: repositoryName }) });
const onNote = inProject.extend({
  object_attributes: z.object({ note: z.string().catch("") }),
  merge_request: z.object({ iid: pullNumber }).nullish(),
});
const onMergeRequest = inProject.extend({
  object_attributes: z.object({
    iid: pullNumber,
    action: z.string().nullish(),
    oldrev: z.string().nullish(),
    last_commit: z.object({ id: commitId }).nullish(),
  }),
  changes: z.record(z.string(), z.unknown()).catch({}),
});

const CHANGES_THAT_MATTER = ["target_branch", "draft", "work_in_progress", "blocking_discussions_resolved"];

function causeOf({ object_attributes, changes }: z.infer<typeof onMergeRequest>): PullEvent["cause"] | null {
  const { action, oldrev } = object_attributes;
  if (action === "open" || action === "reopen" || (action === "update" && oldrev)) return "push";
  if (action === "close" || action === "merge") return "other";
  if (action !== "update") return null;
  if (CHANGES_THAT_MATTER.some((field) => field in changes)) return "other";
  return "labels" in changes ? "labels" : null;
}

export function gitlabEvent(event: string, payload: unknown): PullEvent | null {
  if (event === "Note Hook") {
    const { project, object_attributes, merge_request } = onNote.parse(payload);
    if (!merge_request || !mayCommand(object_attributes.note)) return null;
    return { repository: project.path_with_namespace, number: merge_request.iid, cause: "other", head: null };
  }
  if (event !== "Merge Request Hook") return null;
  const parsed = onMergeRequest.parse(payload);
  const { iid, last_commit } = parsed.object_attributes;
  const cause = causeOf(parsed);
  const head = cause === "push" ? (last_commit?.id ?? null) : null;
  return cause && { repository: parsed.project.path_with_namespace, number: iid, cause, head };
}
