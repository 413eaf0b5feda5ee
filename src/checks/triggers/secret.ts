import type { FileChange } from "../../core/change.ts";
import type { TriggerOf } from "../../policy/trigger-schema.ts";
import { type Detector, type Match, match } from "../match.ts";
import { commitsSecrets } from "../secrets/secret-files.ts";
import { secretsIn } from "../secrets/secrets.ts";

const ROTATE = "Rotate what it holds, because deleting it leaves it in the history.";

async function valuesIn(file: FileChange): Promise<Match[]> {
  return (await secretsIn(file, "new")).map(({ kind, line, endLine }) =>
    match({ file, range: { line, endLine }, secret: true, facts: { kind }, remark: `Found: ${kind}. ${ROTATE}` }),
  );
}

export function secretDetector({ find }: TriggerOf<"secret">): Detector {
  if (find !== "files") {
    return {
      mayMatch: (file) => file.edits.length > 0,
      find: valuesIn,
      miss: () => "no added line holds a credential",
    };
  }
  const found = { range: null, secret: true, facts: { kind: "secret file" }, remark: `A secret file. ${ROTATE}` };
  return {
    mayMatch: commitsSecrets,
    find: (file) => [match({ file, ...found })],
    miss: () => "the change commits no .env or key file with values here",
  };
}
