import { afterAll, beforeAll, onTestFinished } from "vitest";
import { openStore } from "../../src/service/store/store.ts";
import { outsideProgram } from "./outside-program.ts";
import { startPostgres } from "./postgres-process.ts";
import { scratch } from "./repository.ts";

const POSTGRES = outsideProgram("postgres");

export const STORES = ["sqlite", ...(POSTGRES ? ["postgres"] : [])];

/** Runs the database for the enclosing `describe`. `place()` is an empty store's; `open(place?)` lasts for the test. */
export function useStore(kind) {
  let server;
  if (kind === "postgres") {
    beforeAll(async () => {
      server = await startPostgres(POSTGRES);
    });
    afterAll(() => server.stop());
  }
  const place = async () => ({ dataDir: scratch(), databaseUrl: await server?.database() });
  return {
    place,
    query: (text) => server.query(text),
    async open(where) {
      const store = await openStore(where ?? (await place()), () => {});
      onTestFinished(() => store.close());
      return store;
    },
  };
}
