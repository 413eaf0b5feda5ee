import { holdsMask } from "../../core/mask.ts";
import type { Setting } from "./span.ts";

const REFERENCE =
  /\$[{(]|#\{|\{\{|<%|%\(|^\$[A-Za-z_][A-Za-z_.:]*\d?$|^\${1,2}[A-Z_][A-Z\d_]*$|^\$\d$|^%\w+%?$|\{[\w.[\]()]{0,60}\}|^[<[].*[>\]]$|^@[\w.]+@$|^__\w+__$|^ENC[([]|^(?:env|vault|op|arn|urn|ref|file|classpath|secret):/;
const PLACEHOLDER =
  /example|sample|dummy|placeholder|change[_-]?(?:me|it|this)|replace|redacted|your|insert|xxxx|\*\*\*|\.\.\.|…|(.)\1{7}/i;
const MADE_UP = /(?:^|[^a-z])(?:test|fake|mock|demo|todo|foo|invalid|wrong|not|here|dev|local)(?![a-z])/i;
const SEQUENCE = /12345|abcde|a1b2c3|qwerty|deadbeef/i;
const STOCK_PASSWORD = /^(?:my|new|old|the|some|super|top)?[_-]?(?:p[a@][s$]{2}(?:w[o0]rd)?|secret)[_-]?\d{0,6}!?$/i;

/** A variable, a template or an encrypted value: something that stands for a secret and is safe to show. */
export function isReference(value: string): boolean {
  return REFERENCE.test(value) || holdsMask(value);
}

/** Whether a value in a provider's own format was plainly typed as an illustration. */
export function isDummyToken(value: string, setting: Setting): boolean {
  if (PLACEHOLDER.test(value)) return true;
  return setting.illustrative && (SEQUENCE.test(value) || MADE_UP.test(value) || new Set(value).size < 10);
}

/** Whether a free-form value was plainly typed as an illustration. */
export function isDummy(value: string): boolean {
  return PLACEHOLDER.test(value) || MADE_UP.test(value) || STOCK_PASSWORD.test(value);
}

function isPronounceable(word: string): boolean {
  const vowels = word.replace(/[^aeiouy]/gi, "").length / word.length;
  return vowels >= 0.16 && vowels <= 0.7 && !/[^aeiouy]{4}/i.test(word);
}

/** Whether a machine made the value, as against a name or a phrase, which is mostly words. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !/^[!-~]+$/.test(value) || new Set(value).size < 8) return false;
  if (/^[\da-f-]+$/i.test(value)) return /[a-f]/i.test(value) && /\d/.test(value);
  if (/^[a-z]+(?:[._-][a-z]+){2,}[._-]?\d{0,2}$/.test(value)) return false;
  const words = (value.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])/g) ?? []).filter(isPronounceable);
  const share = words.join("").length / Math.max(1, value.replace(/[^A-Za-z\d]/g, "").length);
  if (/\d/.test(value)) return /[a-z]/i.test(value) && share < 0.55;
  return /[a-z]/.test(value) && /[A-Z]/.test(value) && share < 0.35;
}

/** Whether a person could have chosen the value as a password: letters with digits or signs, and no name, path or hash. */
export function looksLikePassword(value: string): boolean {
  if (!/^[!-~]{7,}$/.test(value) || /^\$(?:2[abxy]|argon2|pbkdf2|scrypt|apr1|[156]\$)|^pbkdf2|^sha\d+[:$-]/.test(value))
    return false;
  if (/:\/\/|^\.{0,2}\/|^[#.^][a-z[(]|\\[dwsS]|\[[^\]]{1,40}\]|\(\)|\.\*|^[a-z_]+(?:\.[a-z_]\w*)+$/i.test(value))
    return false;
  return looksRandom(value) || (/[a-z]/i.test(value) && /\d|[!@#$%^&*]./.test(value));
}
