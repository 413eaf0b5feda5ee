import type { Environment } from "../../core/host.ts";
import { settingOf } from "./span.ts";
import { urlSpans } from "./tokens.ts";

const CREDENTIAL =
  /(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(?:_|$)|(?:^|_)(?:PAT|PASS|JWT|AUTH)$|_PWD$/i;
const ABOUT_ONE = /_(?:FILE|PATH|DIR|URL|URI|NAME|TTL|EXPIRY|LENGTH|TYPE)$|^GIT_CONFIG_KEY_/i;

/** Whether a variable's name says that its value is a credential. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL.test(name) && !ABOUT_ONE.test(name);
}

function passwordsIn(value: string): string[] {
  return urlSpans(value, settingOf(null)).map(({ start, end }) => value.slice(start, end));
}

/** The operator's own keys and tokens, line by line, and also as a URL would spell them. */
export function credentialsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    const lines = isCredentialName(name) ? value.split(/\n|\\n/).map((line) => line.trim()) : [];
    const values = [...lines.filter((line) => !line.startsWith("-----")), ...passwordsIn(value)];
    return [...values, ...values.map(encodeURIComponent)];
  });
}

/** The environment for a command that a repository names: no key, token, or setting of Plumbline's own. */
export function withoutCredentials(env: Environment): Environment {
  const isPrivate = (name: string, value: string): boolean =>
    CREDENTIAL.test(name) ||
    /^(?:PLUMBLINE_|GIT_CONFIG_(?:COUNT|VALUE|PARAM)|SSH_AUTH_SOCK|AWS_|ACTIONS_)/i.test(name) ||
    passwordsIn(value).length > 0;
  return Object.fromEntries(Object.entries(env).filter(([name, value = ""]) => !isPrivate(name, value)));
}
