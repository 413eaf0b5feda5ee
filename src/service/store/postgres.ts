import { type Dialect, PostgresDialect } from "kysely";
import pg from "pg";

const { INT8, NUMERIC } = pg.types.builtins;

export function postgresDialect(url: string, onError: (error: unknown) => void): Dialect {
  // Times, counts and sums fit a double, and SQLite gives them as numbers too.
  const types = new pg.TypeOverrides();
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({ connectionString: url, max: 5, connectionTimeoutMillis: 4000, types });
  // A connection that drops is replaced. Unheard, its error would end the process.
  pool.on("error", onError).on("connect", (client) => client.on("error", onError));
  return new PostgresDialect({ pool });
}
