import { startsWord } from "./secretlint.ts";
import { type Setting, type Span, spanOf } from "./span.ts";
import { isDummy, isDummyToken, isReference, looksLikePassword, looksRandom } from "./values.ts";

/** Formats that secretlint lacks. Each is bounded, or takes its whole run and cannot fail after it, so time is linear. */
const FORMATS: readonly (readonly [kind: string, pattern: string])[] = [
  ["Google API key", "AIza[\\w-]{35}(?![\\w-])"],
  ["Google OAuth secret", "GOCSPX-[\\w-]{28}|ya29\\.[\\w.-]{50,}"],
  ["Aliyun access key", "LTAI[A-Za-z\\d]{12,20}(?![\\w+/=])"],
  ["Tencent Cloud key", "AKID[A-Za-z\\d]{32}(?![\\w+/=])"],
  ["GitHub token", "ghs_\\d{1,20}_[\\w.-]{36,}"],
  ["GitLab token", "gl(?:ptt|rt|dt|cbt|oas|soat|agent)-[\\w.-]{20,}"],
  ["1Password token", "ops_eyJ[A-Za-z\\d+/]{100,}={0,2}"],
  ["PyPI token", "pypi-AgE[\\w-]{50,}"],
  ["RubyGems key", "rubygems_[\\da-f]{48}"],
  ["DigitalOcean token", "do[por]_v1_[\\da-f]{64}"],
  ["Stripe webhook secret", "whsec_[A-Za-z\\d+/]{32,}"],
  ["age key", "AGE-SECRET-KEY-1[A-Z\\d]{58}"],
  ["model API key", "(?:sk-(?:ant-|proj-|or-v1-)[\\w-]{32,}|(?:sk|xai|pplx)-[A-Za-z\\d]{32,})"],
  ["JSON Web Token", "eyJ[\\w-]{10,}(?:\\.[\\w-]+){0,4}"],
];
const TOKEN = new RegExp(FORMATS.map(([, pattern]) => `(${pattern})`).join("|"), "g");

/** Values that are known by what stands before them. */
const INTRODUCED: readonly (readonly [kind: string, pattern: string])[] = [
  ["Azure storage key", "(?:AccountKey|SharedAccessKey)=([A-Za-z\\d+/]{40,}={0,2})"],
  ["Azure access signature", "[?&;]sig=([A-Za-z\\d%+/]{40,}=?)"],
  ["Discord webhook", "discord(?:app)?\\.com/api/webhooks/\\d{1,24}/([\\w-]{60,})"],
  ["Telegram bot token", "\\d{8}:(AA[\\w-]{33})(?![\\w-])"],
  ["authorization header", "(?:[Bb]earer|Basic) ([\\w.~+/-]{16,}={0,2})"],
];
const INTRODUCTION = new RegExp(INTRODUCED.map(([, pattern]) => pattern).join("|"), "g");
const URL_PASSWORD = /:\/\/([^\s:/[@"'`\\]{0,128}):([^\s/"'`\\]{1,256})@([\w.${[-]{1,128})/g;
const LOCAL_HOST = /^(?:localhost|127\.|0\.0\.0\.0|\[|host\.docker|[\w-]+$)|\.(?:test|invalid)$/i;
/** The storage emulator's account key is the same for everyone. */
const AZURE_EMULATOR = "Eby8vdM02xNO";

function matched(match: RegExpExecArray, table: typeof FORMATS): { kind: string; value: string } {
  const index = match.findIndex((group, at) => at > 0 && group !== undefined);
  return { kind: table[index - 1]?.[0] ?? "token", value: match[index] ?? "" };
}

/** Tokens that are expired, made for a tutorial or public by design are masked, and do not block. */
function isLiveJwt(payload: string): boolean {
  const claims = Buffer.from(payload, "base64url").toString();
  const expiry = /"exp":\s?(\d+)/.exec(claims)?.[1];
  return !/John Doe|"role":\s?"anon"|supabase-demo/.test(claims) && !(Number(expiry) * 1000 < Date.now());
}

function formatSpans(text: string, setting: Setting): Span[] {
  return [...text.matchAll(TOKEN)].flatMap((match) => {
    if (!startsWord(text, match.index)) return [];
    const { kind, value } = matched(match, FORMATS);
    const real = !isDummyToken(value, setting) && !value.startsWith("sk-12345");
    if (!value.startsWith("eyJ")) return [spanOf(match, value, kind, real && looksRandom(value))];
    const [, payload = "", signature = ""] = value.split(".");
    if (signature.length < 10) return [];
    return [spanOf(match, value, kind, real && !setting.illustrative && signature.length >= 20 && isLiveJwt(payload))];
  });
}

function introducedSpans(text: string, setting: Setting): Span[] {
  return [...text.matchAll(INTRODUCTION)].flatMap((match) => {
    const { kind, value } = matched(match, INTRODUCED);
    if (!looksRandom(value)) return [];
    const doubtful = kind === "authorization header" && (setting.illustrative || value.startsWith("eyJ"));
    return [
      spanOf(match, value, kind, !doubtful && !value.startsWith(AZURE_EMULATOR) && !isDummyToken(value, setting)),
    ];
  });
}

export function urlSpans(text: string, setting: Setting): Span[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap((match) => {
    const [, user = "", password = "", host = ""] = match;
    if (isReference(password)) return [];
    const strong =
      looksRandom(password) && !(setting.illustrative && (password.includes("%") || LOCAL_HOST.test(host)));
    const plausible = password !== user && !isDummy(password) && looksLikePassword(password);
    const certain =
      plausible && (strong ? !isDummyToken(password, setting) : !setting.illustrative && !LOCAL_HOST.test(host));
    return [spanOf(match, password, "password in a URL", certain, host.length + 1)];
  });
}

export function tokenSpans(text: string, setting: Setting): Span[] {
  return [...formatSpans(text, setting), ...introducedSpans(text, setting), ...urlSpans(text, setting)];
}
