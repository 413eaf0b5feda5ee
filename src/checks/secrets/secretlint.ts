import type { SecretLintCoreConfig } from "@secretlint/types";
import { chunks } from "../../core/lists.ts";
import type { Setting, Span } from "./span.ts";
import { isDummyToken } from "./values.ts";

/**
 * The secretlint rules in use, each with its kind and a pattern that every match of it starts with. Text that holds none
 * of these never loads secretlint. Left out: `filter-comments`, with which a change could hide its own secret, and the
 * rules for keys and URLs, which our own detectors cover with the value's exact place.
 */
export const SECRETLINT_RULES: Readonly<Record<string, readonly [kind: string, start: string]>> = {
  "1password": ["1Password token", "ops_ey"],
  anthropic: ["Anthropic API key", "sk-ant-"],
  aws: ["AWS access key", "AKIA|ASIA|A3T"],
  cloudflare: ["Cloudflare token", "cf(?:k|ut|at)_"],
  databricks: ["Databricks token", "dapi[A-Fa-f0-9]{8}"],
  docker: ["Docker token", "dckr_pat_"],
  figma: ["Figma token", "figd_"],
  github: ["GitHub token", "gh[pousr]_|github_pat_"],
  gitlab: ["GitLab token", "glpat-"],
  grafana: ["Grafana token", "gl(?:c|sa)_"],
  groq: ["Groq API key", "gsk_"],
  "hashicorp-vault": ["Vault token", "hv[sbr]\\."],
  huggingface: ["Hugging Face token", "hf_[A-Za-z]{16}"],
  linear: ["Linear API key", "lin_api_"],
  notion: ["Notion token", "ntn_"],
  npm: ["npm token", "npm_\\w{24}"],
  openai: ["OpenAI API key", "sk-(?:proj-|svcacct-|admin-|[A-Za-z0-9]{20}T3)"],
  sendgrid: ["SendGrid API key", "SG\\."],
  shopify: ["Shopify token", "shp(?:pa|ca|at|ss)_"],
  slack: ["Slack token", "xox[bpaor]-|xapp-|https://hooks\\.slack\\.com/"],
  stripe: ["Stripe key", "[sr]k_(?:live|test)_"],
  tailscale: ["Tailscale key", "tskey-"],
  vercel: ["Vercel token", "vc[piark]_"],
};

const RULE_PREFIX = "@secretlint/secretlint-rule-";
const STARTS = Object.values(SECRETLINT_RULES).map(([, start]) => start);
const CANDIDATE = new RegExp(`(?:${STARTS.join("|")})[\\w.+/=-]{12,4096}`, "g");
/** secretlint compares each message with every other, so it is given few candidates at a time. */
const BATCH = 32;

async function load(): Promise<(content: string) => Promise<{ ruleId: string; range: readonly [number, number] }[]>> {
  const [{ lintSource }, { secretLintProfiler }, { rules }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/profiler"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // Its performance entries would pile up in a long-lived process.
  secretLintProfiler.setEnabled(false);
  const config: SecretLintCoreConfig = {
    rules: rules
      .filter((rule) => rule.meta.id.slice(RULE_PREFIX.length) in SECRETLINT_RULES)
      .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
  };
  return async (content) => {
    const source = { content, filePath: "candidates.txt", ext: ".txt", contentType: "text" } as const;
    return (await lintSource({ source, options: { config, maskSecrets: true, noPhysicFilePath: true } })).messages;
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** False in the middle of a word or of encoded data. The letter of an escape such as `\n` is no part of a word. */
export function startsWord(text: string, index: number): boolean {
  return !/(?<!\\)[A-Za-z\d]$/.test(text.slice(Math.max(0, index - 2), index)) || text[index - 3] === "%";
}

export async function secretlintSpans(text: string, setting: Setting): Promise<Span[]> {
  const candidates = [...text.matchAll(CANDIDATE)].filter((match) => startsWord(text, match.index));
  const spans: Span[] = [];
  for (const batch of chunks(candidates, BATCH)) {
    loaded ??= load();
    const messages = await (await loaded)(batch.map((match) => match[0]).join("\n"));
    let offset = 0;
    for (const match of batch) {
      for (const { ruleId, range } of messages) {
        if (range[0] < offset || range[0] >= offset + match[0].length) continue;
        const [start, end] = [match.index + range[0] - offset, match.index + range[1] - offset];
        const value = text.slice(start, end);
        // A signed URL shows its key's id on purpose, and Slack's and SendGrid's patterns also fit ordinary names.
        const harmless =
          /(?:X-Amz-Credential|\?AWSAccessKeyId)=$/.test(text.slice(Math.max(0, start - 20), start)) ||
          /^(?:xox|xapp|SG\.)(?:\D*|.{0,24})$/.test(value);
        const kind = SECRETLINT_RULES[ruleId.slice(RULE_PREFIX.length)]?.[0] ?? "token";
        spans.push({ kind, start, end, certain: !harmless && !isDummyToken(value, setting) });
      }
      offset += match[0].length + 1;
    }
  }
  return spans;
}
