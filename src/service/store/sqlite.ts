import { type Dialect, type DialectAdapter, SqliteAdapter, SqliteDialect, type SqliteStatement } from "kysely";
import Database from "libsql";

const KEPT_STATEMENTS = 200;

class TransactionalAdapter extends SqliteAdapter {
  /** So that a crash leaves no migration half done, and two processes that start together take turns. */
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

class TransactionalDialect extends SqliteDialect {
  override createAdapter(): DialectAdapter {
    return new TransactionalAdapter();
  }
}

export function sqliteDialect(path: string): Dialect {
  const database = new Database(path);
  database.exec("pragma busy_timeout = 10000; pragma journal_mode = wal; pragma synchronous = full");
  // A statement's native memory is freed only when its small handle happens to be collected.
  const statements = new Map<string, SqliteStatement>();
  const prepare = (text: string): SqliteStatement => {
    // A transaction that reads first cannot wait for the write lock later: it fails at once.
    const statement = database.prepare(text === "begin" ? "begin immediate" : text);
    return {
      reader: statement.columns().length > 0,
      all: (values) => statement.all(values),
      run: (values) => statement.run(values),
      iterate: (values) => statement.iterate(values),
    };
  };
  return new TransactionalDialect({
    database: {
      close: () => database.close(),
      prepare(text: string): SqliteStatement {
        if (statements.size >= KEPT_STATEMENTS) statements.clear();
        const statement = statements.get(text) ?? prepare(text);
        statements.set(text, statement);
        return statement;
      },
    },
  });
}

/** Takes a lock that the system drops when this process ends, however it ends. Null if another process holds it. */
export function lockFile(path: string): { release(): void } | null {
  const database = new Database(path);
  try {
    // A process that has just been killed may take a moment to go.
    database.exec("pragma busy_timeout = 1000; begin exclusive");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return null;
    throw error;
  }
}
