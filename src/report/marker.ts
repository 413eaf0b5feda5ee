import { jsonIn } from "../core/json.ts";
/** `plumbline post` publishes under this name unless `--instance` gives another. */
export const DEFAULT_INSTANCE = "default";
export const INSTANCE_NAME = /^[a-z0-9][a-z0-9-]{0,39}$/;

export interface Marker {
  readonly instance: string;
  readonly kind: "finding" | "review" | "summary" | "note" | "report";
  readonly data: unknown;
}

/** Only at the very start of a body, where no quoted or model-written text can stand. */
const MARKER = /^<!-- plumbline:v1:([a-z0-9-]+):(finding|review|summary|note|report)(?: ([\w+/=]+))? -->/;

/** A stored format: see docs/pull-requests.md. Base64 keeps the data from closing the comment or naming anyone. */
export function withMarker({ instance, kind, data }: Marker, body: string): string {
  const payload = data === null ? "" : ` ${Buffer.from(JSON.stringify(data)).toString("base64")}`;
  return `<!-- plumbline:v1:${instance}:${kind}${payload} -->\n\n${body}`;
}

/** The caller checks who wrote the body. Data that cannot be read is null. */
export function markerIn(body: string): Marker | null {
  const [, instance, kind, payload = ""] = MARKER.exec(body) ?? [];
  if (instance === undefined) return null;
  return { instance, kind: kind as Marker["kind"], data: jsonIn(Buffer.from(payload, "base64").toString()) ?? null };
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, "").trim();
}
