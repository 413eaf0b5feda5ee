import type { ColumnDefinitionBuilder, CreateTableBuilder, Kysely } from "kysely";

export function required(column: ColumnDefinitionBuilder): ColumnDefinitionBuilder {
  return column.notNull();
}

/** Starts a table whose rows belong to a pull request. */
export function pullTable(db: Kysely<unknown>, name: string): CreateTableBuilder<string, string> {
  return db.schema
    .createTable(name)
    .addColumn("forge", "text", required)
    .addColumn("repository", "text", required)
    .addColumn("number", "integer", required);
}
