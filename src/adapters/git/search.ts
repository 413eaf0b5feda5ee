import { linesOf } from "../../core/lines.ts";
import type { SearchHit } from "../../core/snapshot.ts";
import type { ProcessResult } from "../process.ts";
import type { Git } from "./command.ts";

const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
const MAX_HITS = 20_000;
/** A longer line is data or minified code, and no use as context. */
const MAX_LINE_LENGTH = 1000;

const FATAL = 128;
const FLAGS = ["-nIz", "--no-color", "--no-column", "--no-textconv", "--no-recurse-submodules", "--full-name"];

function usable(words: readonly string[]): string[] {
  return words.filter((word) => /^[^\0\r\n]+$/.test(word));
}

function anyWordOf(words: readonly string[]): string {
  return `(?<!\\w)(?:${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})(?!\\w)`;
}

/** `place` is a commit's or tree's id, `--cached` or `--untracked`. */
export async function grep(
  git: Git,
  place: string,
  words: readonly string[],
  extensions?: readonly string[],
): Promise<SearchHit[]> {
  const patterns = usable(words);
  if (patterns.length === 0 || extensions?.length === 0) return [];
  const globs = (extensions ?? []).map((extension) => `*.${extension.replace(/[*?[\\]/g, "\\$&")}`);
  const search = (syntax: string, input: string, allow: readonly number[]): Promise<ProcessResult> =>
    git.run(["grep", syntax, ...FLAGS, "-f", "-", place, "--", ...globs], {
      input: `${input}\n`,
      env: { GIT_LITERAL_PATHSPECS: "0", GIT_ATTR_NOSYSTEM: "1" },
      config: { "core.attributesFile": "/dev/null" },
      allow,
      maxBytes: MAX_OUTPUT_BYTES,
    });
  // Fixed strings take one pass over the files each, and one alternation a single pass. Not every git is built with -P.
  const fast = await search("-P", anyWordOf(patterns), [1, FATAL]);
  const { stdout } = fast.code === FATAL ? await search("-wF", patterns.join("\n"), [1]) : fast;
  const prefix = place.startsWith("--") ? 0 : place.length + 1;
  const hits: SearchHit[] = [];
  for (const [, path = "", line, text = ""] of stdout.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy)) {
    if (text.length > MAX_LINE_LENGTH) continue;
    hits.push({ path: path.slice(prefix), line: Number(line), text: text.replace(/^\uFEFF|\r$/g, "") });
    if (hits.length === MAX_HITS) break;
  }
  return hits;
}

/** The same search, over texts that git does not have. */
export function searchTexts(
  texts: ReadonlyMap<string, string>,
  words: readonly string[],
  extensions?: readonly string[],
): SearchHit[] {
  if (usable(words).length === 0) return [];
  const pattern = new RegExp(anyWordOf(usable(words)));
  return [...texts]
    .filter(([path]) => extensions?.some((extension) => path.endsWith(`.${extension}`)) ?? true)
    .flatMap(([path, content]) =>
      linesOf(content).flatMap((text, index) =>
        text.length <= MAX_LINE_LENGTH && pattern.test(text) ? [{ path, line: index + 1, text }] : [],
      ),
    )
    .slice(0, MAX_HITS);
}
