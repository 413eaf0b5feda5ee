import type { Pull } from "./schema.ts";
import type { Database } from "./store.ts";

/** One repository's use of tokens on one day. */
export interface TokenAccount {
  used(): Promise<number>;
  /** Adds the tokens, unless that would pass `limit`. Runs on other machines draw on the same sum. */
  charge(tokens: number, limit?: number): Promise<boolean>;
}

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function tokenAccount(db: Database, { forge, repository }: Pull): TokenAccount {
  const key = { forge, repository, day: dayOf(Date.now()) };
  return {
    async used() {
      const query = db.selectFrom("token_use").select("tokens");
      return (await query.where((eb) => eb.and(key)).executeTakeFirst())?.tokens ?? 0;
    },
    async charge(tokens, limit = Number.MAX_SAFE_INTEGER) {
      if (tokens === 0 || tokens > limit) return tokens === 0;
      const charged = await db
        .insertInto("token_use")
        .values({ ...key, tokens })
        .onConflict((conflict) =>
          conflict
            .columns(["forge", "repository", "day"])
            .doUpdateSet((eb) => ({ tokens: eb("token_use.tokens", "+", tokens) }))
            .where("token_use.tokens", "<=", limit - Math.max(tokens, 0)),
        )
        .returning("tokens")
        .executeTakeFirst();
      return charged !== undefined;
    },
  };
}
