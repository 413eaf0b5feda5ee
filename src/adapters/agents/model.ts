import { writeFileSync } from "node:fs";
import { posix } from "node:path";
import * as z from "zod";
import type { Fixer } from "../../core/fixer.ts";
import { type Model, question } from "../../core/question.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { diskContent } from "../git/content.ts";
import { clearWayTo, pathsUnder, UNSAFE_PATH } from "../git/folder.ts";
import { searchTexts } from "../git/search.ts";
import { EDIT_BY_REPLY, LAST_TURN } from "./model-prompt.ts";

const replySchema = z.object({
  read: z.array(z.string()),
  search: z.array(z.string()),
  edits: z.array(z.object({ path: z.string(), find: z.string(), replace: z.string() })),
  message: z.string(),
});
type Reply = z.infer<typeof replySchema>;

const TURNS = 4;
const MOST_LOOKS = 5;
const MOST_HITS = 40;
const LINES_SHOWN = 500;

function textAt(dir: string, path: string): string | null {
  const content = posix.isAbsolute(path) || UNSAFE_PATH.test(path) ? null : diskContent(dir, path);
  return content?.kind === "text" ? content.text : null;
}

function lookUp(dir: string, { read, search }: Reply): string {
  const files = read.slice(0, MOST_LOOKS).map((name) => {
    const [, path = "", line = "1"] = /^(.*?)(?::(\d+)[\d-]*)?$/s.exec(name) ?? [];
    const lines = textAt(dir, path)?.split("\n");
    if (!lines) return `## There is no file ${path}`;
    const from = Math.max(0, Math.min(Number(line) - LINES_SHOWN / 2, lines.length - LINES_SHOWN));
    return `## File ${path}, from line ${from + 1} of ${lines.length}\n${lines.slice(from, from + LINES_SHOWN).join("\n")}`;
  });
  const words = search.slice(0, MOST_LOOKS);
  if (words.length === 0) return files.join("\n\n");
  const hits: string[] = [];
  for (const path of pathsUnder(dir).sort()) {
    if (hits.length >= MOST_HITS) break;
    for (const { line, text } of searchTexts(new Map([[path, textAt(dir, path) ?? ""]]), words, undefined))
      hits.push(`${path}:${line}: ${text.slice(0, 200)}`);
  }
  return [`## Lines with ${words.join(", ")}\n${hits.slice(0, MOST_HITS).join("\n") || "None."}`, ...files].join(
    "\n\n",
  );
}

/** Applies all of the edits, or none. Says what is wrong, or null. */
function applyEdits(dir: string, edits: Reply["edits"]): string | null {
  const texts = new Map<string, string>();
  for (const [index, edit] of edits.entries()) {
    const path = posix.normalize(edit.path);
    const [find, replace] = [edit.find.replaceAll("\r\n", "\n"), edit.replace.replaceAll("\r\n", "\n")];
    const text = texts.get(path) ?? textAt(dir, path);
    const fault = (what: string): string => `Edit ${index + 1}, of ${path}: ${what}.`;
    if (posix.isAbsolute(path) || UNSAFE_PATH.test(path) || /\p{Cc}|\/$/u.test(path))
      return fault("give a path inside the project");
    if (text === null) {
      const isFree = diskContent(dir, path).note === "ENOENT";
      if (find !== "" || !isFree) return fault("there is no such file");
      texts.set(path, replace);
      continue;
    }
    const parts = find === "" ? [] : text.split(find);
    if (parts.length !== 2)
      return fault(`"find" must occur once, and ${parts.length === 1 ? "does not occur" : "occurs more often"}`);
    texts.set(path, parts.join(replace));
  }
  for (const [path, text] of texts) writeFileSync(clearWayTo(dir, path), text);
  return null;
}

/** Edits through a plain model, within that model's own time limits and budgets. `open` gives one for each job. */
export function modelFixer(open: () => Promise<Model>): Fixer {
  return {
    name: "model",
    browses: false,
    async run({ dir, prompt: request }) {
      const model = await open();
      let [prompt, problem] = [request, "it kept asking to read more"];
      for (let turn = 1; turn <= TURNS; turn++) {
        if (turn === TURNS) prompt += `\n\n${LAST_TURN}`;
        const answer = await model.ask(question({ purpose: "fix", system: EDIT_BY_REPLY, prompt }, replySchema));
        if (!answer.ok) return { ok: false, message: answer.reason };
        const reply = replySchema.parse(answer.value);
        if (reply.read.length + reply.search.length > 0 && (turn < TURNS || reply.edits.length === 0)) {
          const room = Math.max(0, model.contextTokens * 0.7 - estimateTokens(prompt));
          prompt += `\n\n${lookUp(dir, reply).slice(0, room * 2)}`;
          continue;
        }
        const fault = applyEdits(dir, reply.edits);
        if (fault === null) return { ok: true, message: reply.message };
        problem = fault;
        prompt += `\n\n## None of these edits was applied\n${JSON.stringify(reply.edits)}\n${fault} Give them all again.`;
      }
      return { ok: false, message: `The model gave no edits that apply: ${problem}` };
    },
  };
}
