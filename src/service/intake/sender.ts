import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { ForgeKind } from "../../core/forge.ts";

export type Header = (name: string) => string | undefined;

/** What a delivery's headers say. */
export interface Sender {
  readonly forge: ForgeKind;
  readonly event: string;
  /** The same when a delivery is sent again. */
  readonly delivery: string | undefined;
  isAuthentic(body: Buffer, secret: string): boolean;
}

const SIGNING_KEY = "whsec_";
const CLOCK_SKEW_SECONDS = 300;

/** Digests have one length, so the time taken tells nothing of either text. */
function same(given: string | undefined, expected: string): boolean {
  return given !== undefined && timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"));
}

function signedWith(signature: string | undefined, prefix: string): Sender["isAuthentic"] {
  return (body, secret) => same(signature, prefix + createHmac("sha256", secret).update(body).digest("hex"));
}

/** GitLab sends its secret token as it is, and signs in the Standard Webhooks way when it has a signing token. */
function fromGitLab(header: Header, body: Buffer, secret: string): boolean {
  if (same(header("x-gitlab-token"), secret)) return true;
  const time = header("webhook-timestamp");
  if (!secret.startsWith(SIGNING_KEY) || !(Math.abs(Date.now() / 1000 - Number(time)) <= CLOCK_SKEW_SECONDS))
    return false;
  const hmac = createHmac("sha256", Buffer.from(secret.slice(SIGNING_KEY.length), "base64"));
  const expected = `v1,${hmac
    .update(`${header("webhook-id")}.${time}.`)
    .update(body)
    .digest("base64")}`;
  return (header("webhook-signature") ?? "").split(" ").some((given) => same(given, expected));
}

export function senderOf(header: Header): Sender | null {
  // Gitea also sends GitHub's headers, so it is tried first.
  const [gitea, gitlab, github] = ["gitea", "gitlab", "github"].map((forge) => header(`x-${forge}-event`));
  if (gitea) {
    const isAuthentic = signedWith(header("x-gitea-signature"), "");
    return { forge: "gitea", event: gitea, delivery: header("x-gitea-delivery"), isAuthentic };
  }
  if (gitlab) {
    const delivery = header("idempotency-key") ?? header("webhook-id");
    return {
      forge: "gitlab",
      event: gitlab,
      delivery,
      isAuthentic: (body, secret) => fromGitLab(header, body, secret),
    };
  }
  if (!github) return null;
  const isAuthentic = signedWith(header("x-hub-signature-256"), "sha256=");
  return { forge: "github", event: github, delivery: header("x-github-delivery"), isAuthentic };
}
