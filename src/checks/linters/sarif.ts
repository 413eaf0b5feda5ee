import * as z from "zod";
import { type Diagnostic, diagnostic } from "./diagnostic.ts";

const artifact = z.object({ uri: z.string().optional(), uriBaseId: z.string().optional(), index: z.int().optional() });
const message = z.object({
  text: z.string().optional(),
  id: z.string().optional(),
  arguments: z.array(z.string()).optional(),
});
const rule = z.object({
  id: z.string(),
  shortDescription: message.optional(),
  messageStrings: z.record(z.string(), message).optional(),
  defaultConfiguration: z.object({ level: z.string().optional() }).optional(),
  properties: z.object({ tags: z.array(z.string()).optional() }).optional(),
});
const component = z.object({ name: z.string(), rules: z.array(rule).nullish() });
const region = z.object({ startLine: z.int().optional(), endLine: z.int().optional() });
const location = z.object({
  physicalLocation: z.object({ artifactLocation: artifact.optional(), region: region.optional() }).optional(),
});
const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.int().optional(),
  rule: z.object({ id: z.string().optional() }).optional(),
  kind: z.string().optional(),
  level: z.string().optional(),
  baselineState: z.string().optional(),
  suppressions: z.array(z.object({ status: z.string().optional() })).nullish(),
  message,
  locations: z.array(location).optional(),
});
const run = z.object({
  tool: z.object({ driver: component, extensions: z.array(component).optional() }),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).optional(),
  originalUriBaseIds: z.record(z.string(), artifact).optional(),
  artifacts: z.array(z.object({ location: artifact.optional() })).optional(),
  results: z.array(result).nullish(),
});
const log = z.object({ runs: z.array(run) });

type Run = z.infer<typeof run>;
type Artifact = z.infer<typeof artifact>;

const DEEPEST_BASE = 8;

function pathOf({ artifacts, originalUriBaseIds }: Run, written: Artifact): string {
  let place: Artifact | undefined = written.uri === undefined ? artifacts?.[written.index ?? -1]?.location : written;
  let uri = "";
  for (let depth = 0; place && depth < DEEPEST_BASE && !/^(?:\/|\w+:)/.test(uri); depth++) {
    uri = uri && place.uri ? place.uri.replace(/\/?$/, "/") + uri : uri || (place.uri ?? "");
    place = originalUriBaseIds?.[place.uriBaseId ?? ""];
  }
  // A relative reference is escaped just as an absolute one is, so it is marked as a URI too.
  return /^file:/i.test(uri) ? uri : `file:${uri}`;
}

function stands({ kind = "fail", baselineState, suppressions }: z.infer<typeof result>): boolean {
  const suppressed = suppressions?.some(({ status = "accepted" }) => status === "accepted");
  return kind !== "pass" && kind !== "notApplicable" && baselineState !== "absent" && !suppressed;
}

function diagnosticsOf(each: Run): Diagnostic[] {
  const { driver, extensions = [] } = each.tool;
  const rules = new Map([driver, ...extensions].flatMap(({ rules }) => rules ?? []).map((one) => [one.id, one]));
  const found = (each.results ?? []).filter(stands).flatMap((one) => {
    const place = one.locations?.[0]?.physicalLocation;
    if (!place?.artifactLocation) return [];
    const code = one.ruleId ?? one.rule?.id ?? driver.rules?.[one.ruleIndex ?? -1]?.id;
    const described = rules.get(code ?? "");
    const { text = described?.messageStrings?.[one.message.id ?? ""]?.text, arguments: values = [] } = one.message;
    return diagnostic({
      tool: driver.name,
      code,
      path: pathOf(each, place.artifactLocation),
      line: place.region?.startLine,
      endLine: place.region?.endLine,
      message: (text ?? described?.shortDescription?.text ?? "").replace(/\{(\d+)\}/g, (all, at) => values[at] ?? all),
      severity: one.level ?? described?.defaultConfiguration?.level,
      category: described?.properties?.tags?.includes("security") ? "security" : undefined,
      fatal: code === "invalid-syntax",
    });
  });
  const failed = each.invocations?.some(({ executionSuccessful }) => executionSuccessful === false);
  return failed
    ? [...found, diagnostic({ tool: driver.name, path: "", message: "its run failed", fatal: true })]
    : found;
}

export function readSarif(value: unknown): Diagnostic[] {
  return log.parse(value).runs.flatMap(diagnosticsOf);
}
