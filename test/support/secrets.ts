import { createHash } from "node:crypto";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const ALPHANUMERIC = `${LETTERS}0123456789`;
const HEX = "0123456789abcdef";

/** Characters that look random and are the same on every run, so that no file has to hold a secret. */
export function random(length, seed = "", alphabet = ALPHANUMERIC) {
  const bytes = createHash("shake256", { outputLength: length }).update(`${seed}:${length}`).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

export function jwt(claims) {
  const parts = [{ alg: "HS256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));
  return [...parts, random(43)].join(".");
}

/** A made-up token of each kind that is known by its format. */
export function tokens(seed = "") {
  const r = (length, alphabet = ALPHANUMERIC) => random(length, seed, alphabet);
  const vault = Buffer.from(JSON.stringify({ email: r(120) })).toString("base64");
  return {
    "1Password token": `ops_${vault}`,
    "Anthropic API key": `sk-ant-api03-${r(93)}AA`,
    "AWS access key": `AKIA${r(16, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")}`,
    "Cloudflare token": `cfut_${r(40)}${r(8, HEX)}`,
    "Databricks token": `dapi${r(32, HEX)}`,
    "Docker token": `dckr_pat_${r(27)}`,
    "Figma token": `figd_${r(40)}`,
    "GitHub token": `ghp_${r(36)}`,
    "GitLab token": `glpat-${r(20)}`,
    "Grafana token": `glsa_${r(32)}_${r(8, HEX)}`,
    "Groq API key": `gsk_${r(52)}`,
    "Vault token": `hvs.${r(95)}`,
    "Hugging Face token": `hf_${r(34, LETTERS)}`,
    "Linear API key": `lin_api_${r(40)}`,
    "Notion token": `ntn_${r(11, "0123456789")}${r(35)}`,
    "npm token": `npm_${r(36)}`,
    "OpenAI API key": `sk-proj-${r(74)}T3Blbk${"FJ"}${r(74)}`,
    "SendGrid API key": `SG.${r(22)}.${r(43)}`,
    "Shopify token": `shpat_${r(32, HEX)}`,
    "Slack token": `xoxb-${r(12, "0123456789")}-${r(13, "0123456789")}-${r(24)}`,
    "Stripe key": `sk_live_${r(24)}`,
    "Tailscale key": `tskey-auth-${r(12)}-${r(32)}`,
    "Vercel token": `vcp_${r(40)}`,
    "Google API key": `AIza${r(35)}`,
    "Google OAuth secret": `GOCSPX-${r(28)}`,
    "Aliyun access key": `LTAI${r(20)}`,
    "Tencent Cloud key": `AKID${r(32)}`,
    "PyPI token": `pypi-AgE${r(90)}`,
    "model API key": `sk-${r(32, HEX)}`,
    "JSON Web Token": jwt({ sub: r(8) }),
  };
}
