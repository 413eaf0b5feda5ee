import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { type Dialect, type DialectAdapter, SqliteAdapter, SqliteDialect, type SqliteStatement } from "kysely";

const SQLITE_BUSY = 5;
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
  const database = new DatabaseSync(path, { timeout: 10_000 });
  // The queue flushes new jobs itself. Other commits can be lost to a power cut, and their work is then done again.
  database.exec("pragma journal_mode = wal; pragma synchronous = normal");
  const statements = new Map<string, SqliteStatement>();
  const prepare = (text: string): SqliteStatement => {
    // A transaction that reads first cannot wait for the write lock later: it fails at once.
    const statement = database.prepare(text === "begin" ? "begin immediate" : text);
    return {
      reader: statement.columns().length > 0,
      all: (values) => statement.all(...(values as SQLInputValue[])),
      run: (values) => statement.run(...(values as SQLInputValue[])),
      iterate: (values) => statement.iterate(...(values as SQLInputValue[])),
    };
  };
  return new TransactionalDialect({
    database: {
      close: () => database.close(),
      prepare(text: string): SqliteStatement {
        if (statements.size >= KEPT_STATEMENTS) statements.clear();
        return statements.getOrInsertComputed(text, prepare);
      },
    },
  });
}

/** Takes a lock that the system drops when this process ends, however it ends. Null if another process holds it. */
export function lockFile(path: string): { release(): void } | null {
  // A process that has just been killed may take a moment to go.
  const database = new DatabaseSync(path, { timeout: 1000 });
  try {
    database.exec("begin exclusive");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw error;
  }
}
