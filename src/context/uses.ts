import type { FileChange } from "../core/change.ts";
import { changedRanges, linesOf } from "../core/lines.ts";
import { isComment, looksLikeImport, withoutStrings } from "./line-shapes.ts";
import { isKeyword } from "./names.ts";

/** A name on a new line. */
export interface Use {
  readonly name: string;
  /** Null for a bare name. Otherwise the word before the dot, or empty if an expression stands there. */
  readonly receiver: string | null;
  readonly called: boolean;
}

const NAME = /(?<![\w$])\$?([A-Za-z_]\w*)(?=([?!]?(?:<[\w<>[\], .]{0,80}>)?\()?)/g;
const ACCESS = /(\w*)[?!&]?(?:(?<!\.)\.|::|->)$/;
const LONGEST_LINE = 500;
const found = new WeakMap<FileChange, Use[]>();

function codeOf(line: string): string {
  if (line.length > LONGEST_LINE || isComment(line)) return "";
  return withoutStrings(line).replace(/\s(\/\/|# ).*/, "");
}

/** The line that opens the call whose arguments go on at `index`. */
function openCallBefore(lines: readonly string[], index: number): string {
  let depth = 0;
  for (let at = index - 1; at >= Math.max(0, index - 12); at--) {
    const code = codeOf(lines[at] ?? "");
    depth += code.split("(").length - code.split(")").length;
    if (depth > 0) return /=>|\bfunc(tion)?\b|->/.test(code) ? "" : code;
  }
  return "";
}

function usesOn(code: string): Use[] {
  return [...code.matchAll(NAME)].flatMap(({ 1: name = "", 2: call, index }) => {
    const receiver = ACCESS.exec(code.slice(Math.max(0, index - 60), index))?.[1] ?? null;
    return receiver === null && isKeyword(name)
      ? []
      : [
          {
            name,
            receiver,
            called: call !== undefined || (code[index - 1] === "<" && /^\s*<|[({] ?<$/.test(code.slice(0, index))),
          },
        ];
  });
}

/** Each distinct use on the added lines, and in the calls whose arguments they change. */
export function usesIn(file: FileChange): Use[] {
  let uses = found.get(file);
  if (!uses) {
    const lines = linesOf(file.text);
    const code = changedRanges(file, "new").flatMap(({ line, endLine }) => [
      openCallBefore(lines, line - 1),
      ...lines
        .slice(line - 1, endLine)
        .map(codeOf)
        .filter((text) => !looksLikeImport(text) || /^\s*\w+,?$/.test(text)),
    ]);
    uses = [...new Map(code.flatMap(usesOn).map((use) => [`${use.receiver} ${use.name} ${use.called}`, use])).values()];
    found.set(file, uses);
  }
  return uses;
}

/** Whether it may mean something in its own file. */
export function isOwn({ receiver }: Use): boolean {
  return receiver === null || /^(this|self|Self|cls|static|[a-z]{1,2})$/.test(receiver);
}
