import type { FileChange } from "../../core/change.ts";
import { isCredentialName } from "./environment.ts";
import { mayHoldKey } from "./private-keys.ts";
import { type Span, settingOf } from "./span.ts";
import { isDummy, isReference, looksLikePassword, looksRandom } from "./values.ts";

const ENV_FILE = /(?:^|\/)(?:\.env(?:[._-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars)$/i;
/** Examples of a .env file, and source files that are merely named after one. */
const NOT_ENV_FILE =
  /[._/-](?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:\.[\w.]+)?$|(?:^|\/)(?:example|sample)\.env$|\.(?:[cm]?[jt]s|py|md)$/i;
const KEY_FILE = /(?:^|\/)id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?$|\.(?:key|pem|p8|ppk)$/i;
const KEY_STORE = /\.(?:p12|pfx|jks|keystore|kdbx)$/i;
const LOGIN_FILE = /(?:^|\/)(?:[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.aws\/credentials)$/i;
/** The .env files that hold one person's or one deployment's values. Others often hold shared defaults. */
const PRIVATE_ENV_FILE =
  /(?:^|\/)\.env(?:\.(?:prod|production|staging|live|secrets?|bak|backup|old)|(?:\.\w+)?\.local)?$/i;
const VARIABLE = /^([ \t]*(?:#[ \t]*)?(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*(?:=|: )[ \t]*)(.*)$/s;

function isEnvFile(path: string): boolean {
  return ENV_FILE.test(path) && !NOT_ENV_FILE.test(path);
}

/** A file that exists to hold credentials. All its values are masked, and it is never read for a model. */
export function isSecretFile(path: string): boolean {
  return isEnvFile(path) || KEY_FILE.test(path) || KEY_STORE.test(path) || LOGIN_FILE.test(path);
}

/** Every value of a secret file. Those that are `certain` are credentials, and are masked wherever else they occur. */
export function secretFileSpans(text: string, path: string): Span[] {
  const env = isEnvFile(path);
  const spans: Span[] = [];
  let offset = 0;
  let openQuote = "";
  for (const line of text.split("\n")) {
    const variable = env && !openQuote ? VARIABLE.exec(line) : null;
    const [, lead = "", name = "", rest = line] = variable ?? [];
    const quote: string = variable && /^["'`]/.test(rest) ? rest.charAt(0) : "";
    const remark = !variable && !openQuote && (env ? /^\s*#/ : /^-----[A-Z\d ]+-----\s*$/).test(line);
    const whole = rest.slice(quote.length).trimEnd();
    const closing = quote || openQuote;
    const value = closing && whole.endsWith(closing) ? whole.slice(0, -1) : whole;
    if (closing) openQuote = whole.includes(closing) || lead.includes("#") ? "" : closing;
    if (value && !remark) {
      const start = offset + lead.length + quote.length;
      spans.push({ kind: "value", start, end: start + value.length, certain: false });
      const first = /^[^\s"'`]*/.exec(value)?.[0] ?? "";
      const credential = looksRandom(first) || (isCredentialName(name) && !isDummy(first) && !isReference(first));
      if (credential) spans.push({ kind: "value", start, end: start + first.length, certain: true });
    }
    offset += line.length + 1;
  }
  return spans;
}

function setsCredential(line: string): boolean {
  const [, lead = "#", name = "", rest = ""] = VARIABLE.exec(line) ?? [];
  const value = rest.trim().replace(/^["']|["']$/g, "");
  if (lead.includes("#") || !isCredentialName(name) || /public/i.test(name)) return false;
  return looksLikePassword(value) && !isDummy(value) && !isReference(value);
}

/** Whether the change commits a .env or key file, as against a certificate, a test's fixture or shared defaults. */
export function commitsSecrets(file: FileChange): boolean {
  const { path, status, kind, text } = file;
  if (status === "removed" || kind === "symlink" || !isSecretFile(path) || settingOf(path).illustrative) return false;
  const arrives = status === "added" || (file.oldPath !== null && !isSecretFile(file.oldPath));
  const added = arrives ? text.split("\n") : file.edits.flatMap((edit) => edit.added);
  if (KEY_STORE.test(path)) return !/trust|cacerts|debug\.keystore$/i.test(path);
  const holdsValues = kind !== "text" || added.some((line) => /^\s*[^\s#]/.test(line));
  if (isEnvFile(path)) return (arrives && holdsValues && PRIVATE_ENV_FILE.test(path)) || added.some(setsCredential);
  if (/\.pem$/i.test(path)) return holdsValues && mayHoldKey(text);
  const isPublic = /pub(?:lic)?[\w-]*\.key$/i.test(path) || /PUBLIC KEY|BEGIN CERTIFICATE|^ssh-/.test(text);
  return holdsValues && (mayHoldKey(text) || !isPublic);
}
