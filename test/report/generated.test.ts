import { expect, test } from "vitest";
import * as z from "zod";
import { reviewSchema } from "../../src/core/review.ts";

test("the report's schema is up to date", async () => {
  // As input, so that a field added within version 1 does not fail a reader's validation.
  const { $schema, ...schema } = z.toJSONSchema(reviewSchema, { io: "input" });
  const text = JSON.stringify({ $schema, title: "Plumbline report", ...schema }, null, 2);
  await expect(`${text}\n`).toMatchFileSnapshot("../../schemas/report.schema.json");
});
