import { hash, randomUUID } from "node:crypto";
import * as z from "zod";
import { messageOf } from "../../core/error.ts";
import type { ForgeKind } from "../../core/forge.ts";
import { nameFilter } from "../filters.ts";
import type { Log } from "../log.ts";
import type { ServeSettings } from "../settings.ts";
import { pullName, pullOf } from "../store/schema.ts";
import type { EventReader, PullEvent } from "./event.ts";
import { githubEvent } from "./github-events.ts";
import { gitlabEvent } from "./gitlab-events.ts";
import type { Inbox } from "./inbox.ts";
import { type Header, type Sender, senderOf } from "./sender.ts";

/** What is ignored gets a 2xx, because GitLab turns off a webhook that keeps failing. */
export const STATUS_OF = {
  queued: 202,
  duplicate: 200,
  ignored: 200,
  malformed: 400,
  unauthorized: 401,
  oversized: 413,
  unavailable: 503,
} as const;

/** Shown in the forge's list of deliveries. */
export interface Receipt {
  readonly result: keyof typeof STATUS_OF;
  readonly reason?: string;
}

export type Receive = (header: Header, body: Buffer) => Promise<Receipt>;

const READERS: Record<ForgeKind, EventReader> = { github: githubEvent, gitea: githubEvent, gitlab: gitlabEvent };

function eventIn({ forge, event }: Sender, body: Buffer): PullEvent | Receipt {
  const text = new TextDecoder().decode(body);
  try {
    // A new GitHub webhook is set to send a form.
    const payload = JSON.parse(text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text);
    return READERS[forge](event, payload) ?? { result: "ignored", reason: "This event starts nothing." };
  } catch (error) {
    const field = error instanceof z.ZodError ? error.issues[0]?.path.join(".") || "object" : null;
    return { result: "malformed", reason: field ? `The payload has no valid ${field}.` : "The body is not JSON." };
  }
}

export function webhookReceiver(
  settings: ServeSettings,
  forges: readonly ForgeKind[],
  inbox: Inbox,
  log: Log,
): Receive {
  const allowed = nameFilter(settings.repos);
  const whyIgnored = (forge: ForgeKind, { repository, cause }: PullEvent): string | null => {
    if (!forges.includes(forge)) return `No token for ${forge} is configured.`;
    if (!allowed(repository)) return "The repository is not in --repos.";
    return cause === "labels" && settings.filters.labels.length === 0 ? "Labels are not filtered." : null;
  };
  return async (header, body) => {
    const sender = senderOf(header);
    if (!sender) return { result: "malformed", reason: "No header names a GitHub, GitLab or Gitea event." };
    if (!sender.isAuthentic(body, settings.webhookSecret)) {
      return { result: "unauthorized", reason: "The webhook's secret is not PLUMBLINE_WEBHOOK_SECRET." };
    }
    const event = eventIn(sender, body);
    if ("result" in event) return event;
    const reason = whyIgnored(sender.forge, event);
    if (reason) return { result: "ignored", reason };

    const pull = pullOf({ ...event, forge: sender.forge });
    const runAt = Date.now() + (event.cause === "push" ? settings.debounceMs : 0);
    const delivery = hash("sha256", sender.delivery || randomUUID(), "base64url");
    try {
      const isNew = await inbox.accept({ ...pull, head: event.head, runAt }, delivery);
      return { result: isNew ? "queued" : "duplicate" };
    } catch (error) {
      log.error({ pull: pullName(pull), error: messageOf(error) }, "A webhook could not be stored");
      return { result: "unavailable", reason: "The job could not be stored. The next sweep catches up." };
    }
  };
}
