import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";

export const SESSION_SECONDS = 12 * 3600;
export const ATTEMPTS = { each: 10, all: 100, windowMs: 60_000 };

export interface Gate {
  /** `limited` is given without looking at the token, so that guessing on gains nothing. */
  tryToken(given: string, address: string): "right" | "wrong" | "limited";
  newSession(): string;
  isSession(cookie: string): boolean;
  /** What each of a session's forms carries, and another site cannot know. */
  formKey(session: string): string;
  isFormKey(session: string, given: string): boolean;
}

/** Sessions are signed and not stored, so any process takes them, and a new token ends them all. */
export function gateFor(token: string): Gate {
  const sign = (purpose: string, text: string): string =>
    createHmac("sha256", token).update(`${purpose}\n${text}`).digest("hex");
  // Signatures have one length, so the time taken tells nothing of either text.
  const same = (a: string, b: string): boolean =>
    timingSafeEqual(Buffer.from(sign("compare", a)), Buffer.from(sign("compare", b)));
  const formKey = (session: string): string => sign("form", session);
  let failures: { readonly address: string; readonly at: number }[] = [];

  return {
    tryToken(given, address) {
      failures = failures.filter(({ at }) => at > Date.now() - ATTEMPTS.windowMs);
      const own = failures.filter((failure) => failure.address === address);
      if (own.length >= ATTEMPTS.each || failures.length >= ATTEMPTS.all) return "limited";
      if (same(given.trim(), token.trim())) return "right";
      failures.push({ address, at: Date.now() });
      return "wrong";
    },
    newSession() {
      const claim = `${Date.now() + SESSION_SECONDS * 1000}_${randomUUID()}`;
      return `${claim}.${sign("session", claim)}`;
    },
    isSession(cookie) {
      const [claim = "", signature = ""] = cookie.split(".");
      return same(signature, sign("session", claim)) && Number.parseInt(claim, 10) > Date.now();
    },
    formKey,
    isFormKey: (session, given) => same(given, formKey(session)),
  };
}
