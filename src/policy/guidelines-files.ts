import { posix } from "node:path";
import type { Snapshot } from "../core/snapshot.ts";
import { type Scope, scopeOf } from "./scope.ts";

export interface GuidelineDocument {
  readonly path: string;
  /** With front matter and comments blanked, so that its lines keep their numbers. */
  readonly text: string;
  readonly covers: Scope;
  /** The folder and globs that it is limited to, in words. Null when it covers the whole repository. */
  readonly scope: string | null;
  /** Raises or lowers its passages when not all of them fit. */
  readonly weight: number;
}

const SKILL = /^(.*\/)?\.(?:agents|claude|gemini|github|cursor)\/skills\/.+\/SKILL\.md$/i;
/** Each pattern captures the folder that the file governs. */
const PLACES = [
  /^(.*\/)?\.(?:cursor|claude)\/rules\/.+\.mdc?$/i,
  /^(.*\/)?\.github\/(?:copilot-instructions|instructions\/.+\.instructions)\.md$/i,
  SKILL,
  /^(.*\/)?\.(?:claude|gemini|github)\/(?:AGENTS|CLAUDE|GEMINI|REVIEW|styleguide)\.md$/i,
  /^(.*\/)?(?:(?:AGENTS|CLAUDE|GEMINI|REVIEW)\.md|\.cursorrules)$/i,
];
/** Nothing else is read, so that an import cannot hand a .env or key file to a model. */
const PROSE = /\.(?:mdc?|mdx|markdown|txt|rst|adoc|cursorrules)$|(?:^|\/)[A-Z_-]+$/;
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*$/my;
const CODE_OR_COMMENT = /```[\s\S]*?(?:```|$)|`[^`\n]*`|<!--[\s\S]*?(?:-->|$)/g;
const STYLE_GUIDE = /convention|style|guideline|standards|best.?practice/i;
const DEEPEST_IMPORT = 5;
const LARGEST = 500_000;

function blank(text: string): string {
  return text.replace(/[^\n]+/g, "");
}

/** Read by hand, because Cursor writes values such as `globs: *.ts`, which are not YAML. */
function field(frontMatter: string, names: string): string {
  return new RegExp(`^(?:${names})[ \\t]*:(.*(?:\\n[ \\t-].*)*)`, "im").exec(frontMatter)?.[1]?.trim() ?? "";
}

function globsIn(value: string): string[] {
  const list = value
    .replace(/[ \t]#.*/g, "")
    .trim()
    .replace(/^\[([\s\S]*)\]$/, "$1")
    .replace(/^\s*- |["']/gm, "");
  return (list.match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? [])
    .map((glob) => glob.trim())
    .filter((glob) => glob && glob !== "null");
}

function isForReviews(path: string, frontMatter: string): boolean {
  if (!SKILL.test(path)) return !/code-review/.test(field(frontMatter, "excludeAgent"));
  const names = [posix.basename(posix.dirname(path)), field(frontMatter, "name").replace(/["']/g, "")];
  // The skill that Plumbline builds repeats the rules, which are enforced already.
  if (names.includes("plumbline-review")) return false;
  return (
    /(?<!p)review/i.test(names.join(" ")) ||
    /code[ -]review|\breview(?:s|ing)? (?:\w+ ){0,2}(?:code|changes|diffs?|pull requests?|PRs?)\b|代码[审评]|コードレビュー/i.test(
      field(frontMatter, "description"),
    )
  );
}

/** The files that a document imports with `@path`, the style guides that it names, and a skill's own references. */
function importsOf({ path, text }: GuidelineDocument): string[] {
  const prose = text.replace(CODE_OR_COMMENT, " ");
  const targets = [...prose.matchAll(/(?<![\w/])@([\p{L}\d./_-]*[\p{L}\d])/gu)];
  if (SKILL.test(path)) targets.push(...prose.matchAll(/\]\(((?:\.\/)?\w[\w/-]*\.md)[)#]/g));
  const guides = [...text.matchAll(/[\s`("'[]([\w./-]{1,200}\.md)\b/gi)]
    .map(([, target = ""]) => target)
    .filter((target) => STYLE_GUIDE.test(posix.basename(target)));
  // A path in prose is as often written from the root as from the document.
  return [...targets.map(([, target = ""]) => target), ...guides]
    .map((target) => posix.join(posix.dirname(path), target))
    .concat(guides);
}

type Reach = Pick<GuidelineDocument, "covers" | "scope" | "weight">;

function folderReach(folder: string, weight: number): Reach {
  return { covers: (path) => path.startsWith(folder), scope: folder || null, weight };
}

function documentOf(path: string, written: string, reach: Reach, folder: string): GuidelineDocument | null {
  FRONT_MATTER.lastIndex = 0;
  const [head = "", frontMatter = ""] = FRONT_MATTER.exec(written) ?? [];
  if (!isForReviews(path, frontMatter)) return null;
  const body = written.slice(head.length).replace(CODE_OR_COMMENT, (part) => (part[0] === "<" ? blank(part) : part));
  const text = blank(head) + body;
  const always = /^["']?true/i.test(field(frontMatter, "alwaysApply"));
  const globs = always ? [] : globsIn(field(frontMatter, "globs|applyTo|paths"));
  if (globs.length === 0) return { ...reach, path, text };
  const matches = scopeOf(globs);
  const covers: Scope = (file) => reach.covers(file) && (matches(file.slice(folder.length)) || matches(file));
  return { path, text, covers, scope: globs.join(", ") + (folder && ` in ${folder}`), weight: reach.weight + 1 };
}

/** The guideline files that govern any of `changed`, with what they import. `named` are globs from the settings. */
export async function findDocuments(
  source: Snapshot,
  named: readonly string[],
  changed: readonly string[],
): Promise<{ documents: GuidelineDocument[]; notices: string[] }> {
  const prose = (await source.list()).filter((path) => PROSE.test(path) || /\.md$/i.test(path));
  const present = new Set(prose);
  const untracked = await source.untracked?.();
  const notices = named
    .filter((glob) => !glob.startsWith("!") && !prose.some(scopeOf([glob])))
    .map(
      (glob) => `No guideline was read from ${glob}: settings.guidelines names it, but it matches no text document.`,
    );
  const isNamed = named.some((glob) => !glob.startsWith("!")) ? scopeOf(named) : (): boolean => false;
  const isKept = scopeOf(named.filter((glob) => glob.startsWith("!")));
  let round = prose.flatMap((path) => {
    const place = PLACES.map((pattern) => pattern.exec(path)).find(Boolean);
    const folder = place?.[1] ?? "";
    if (isNamed(path)) return [{ path, folder: "", reach: folderReach("", 2) }];
    if (!place || !isKept(path) || !changed.some((file) => file.startsWith(folder))) return [];
    const weight = SKILL.test(path) ? -1 : Number(folder !== "") + Number(/REVIEW\.md$/i.test(path));
    return [{ path, folder, reach: folderReach(folder, weight) }];
  });
  round.sort((a, b) => a.folder.length - b.folder.length);
  const documents: GuidelineDocument[] = [];
  const seen = new Set<string>();
  for (let depth = 0; depth <= DEEPEST_IMPORT && round.length > 0; depth++) {
    const texts = await source.read([...new Set(round.map(({ path }) => path))]);
    round = round.flatMap(({ path, folder, reach }) => {
      const [text, key] = [texts.get(path), `${path}\n${reach.scope}`];
      if (text === undefined || seen.has(key)) return [];
      seen.add(key);
      if (untracked?.has(path)) {
        notices.push(`No guideline was read from ${path}: it is untracked. Add it to git to let the model see it.`);
        return [];
      }
      if (text.length > LARGEST) notices.push(`No guideline was read from ${path}: it has over ${LARGEST} characters.`);
      const document = text.length > LARGEST ? null : documentOf(path, text, reach, folder);
      if (!document || !changed.some(document.covers)) return [];
      documents.push(document);
      return importsOf(document)
        .filter((target) => present.has(target))
        .map((target) => ({ path: target, folder, reach: document }));
    });
  }
  return { documents, notices };
}
