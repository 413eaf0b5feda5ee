import type { FileChange } from "../core/change.ts";
import { touches } from "../core/lines.ts";
import type { SearchHit } from "../core/snapshot.ts";
import { type ChangedSymbol, isReachable } from "./changed-symbols.ts";
import type { CodeFile } from "./code-files.ts";
import { useExcerpt } from "./excerpts.ts";
import type { Inquiry } from "./inquiry.ts";
import { looksLikeImport, withoutStrings } from "./line-shapes.ts";
import { knowsType, linkTo, needsImport, ownerOf } from "./links.ts";
import { reach } from "./modules.ts";
import { indexOfWord, isConstant, isConstructor, isDistinctive, isSearchable, mentions, wordOf } from "./names.ts";
import { isTestPath, nearness, platformOf, sameFolder } from "./paths.ts";
import { best, type Snippet } from "./snippet.ts";

interface Target {
  readonly path: string;
  readonly word: string;
  /** The type that it is in, or nothing. */
  readonly owner: string;
  readonly kind: "caller" | "leftover";
  readonly callable: boolean;
  /** Whether only its own file (or in Go, folder) can use it. */
  readonly hidden: boolean;
  readonly score: number;
  readonly most: number;
}

const MOST_FILES = 12;

function targetOf(file: FileChange, { symbol, change, header }: ChangedSymbol): Target | null {
  const callable = symbol.kind === "function" || symbol.kind === "method";
  const constructs = isConstructor(symbol.shortName, ownerOf(symbol.name));
  const word = constructs ? ownerOf(symbol.name) : wordOf(symbol.shortName);
  if (!isReachable(symbol) || !isSearchable(word) || change === "added") return null;
  const owner = constructs ? "" : ownerOf(symbol.name);
  // Nothing short of a type checker tells one `status` field from another.
  if (symbol.kind === "variable" && !isDistinctive(word) && !isConstant(word) && (owner || change !== "removed"))
    return null;
  const platform = platformOf(file.path);
  const hidden =
    /\bprivate\b/.test(header) ||
    (platform === "c" && /^static\b/.test(header) && file.path.endsWith(".c")) ||
    (platform === "go" && /^[a-z]/.test(word));
  const path = change === "removed" ? (file.oldPath ?? file.path) : file.path;
  const target = { path, word, owner, callable, hidden };
  if (change === "removed" && !constructs) return { ...target, kind: "leftover", score: 100, most: 4 };
  if (change === "signature") return { ...target, kind: "caller", score: callable ? 85 : 40, most: callable ? 5 : 2 };
  if (change === "outcome" && callable) return { ...target, kind: "caller", score: 55, most: 3 };
  return symbol.kind === "variable" && !symbol.hasBody ? { ...target, kind: "caller", score: 30, most: 2 } : null;
}

function isUse({ word, owner, callable, kind }: Target, { path, text }: SearchHit): boolean {
  const code = withoutStrings(text);
  const at = indexOfWord(code, word);
  if (at < 0 || (kind === "caller" && looksLikeImport(code))) return false;
  if (owner && needsImport(path) && !/(\.|::)$/.test(code.slice(0, at))) return false;
  const called = /^[?!]?\s*(<.*>)?\(|^\.new\b/.test(code.slice(at + word.length)) || code[at - 1] === "<";
  return (
    called ||
    (!callable && (/^[A-Z]/.test(word) || isDistinctive(word))) ||
    (isDistinctive(word) && (kind === "leftover" || !/^[A-Z]/.test(word))) ||
    /^\s*(import|from|use)\b/.test(code) ||
    platformOf(path) === "ruby"
  );
}

/** Whether the word, in that file, means the target. `rivals` are the other files that define such a word. */
function meansTarget({ path, word, owner }: Target, file: CodeFile, rivals: readonly string[]): boolean {
  if (rivals.includes(file.path)) return false;
  if (file.path === path) return true;
  const certain = rivals.length === 0 && isDistinctive(word);
  const link = linkTo(file, path);
  if (owner)
    return (
      certain ||
      (isDistinctive(word) ? knowsType(file, owner) : mentions(file.text, owner) && (link > 0 || !needsImport(path)))
    );
  const via = file.imports.find(({ names }) => names.includes(word));
  if (via)
    return (
      reach(via, path) === 2 || (!rivals.some((rival) => reach(via, rival) > 0) && (certain || reach(via, path) > 0))
    );
  return (certain && !needsImport(path)) || (link >= 2 && !rivals.some((rival) => linkTo(file, rival) >= link));
}

function inquiryFor(target: Target, line: number, changed: ReadonlyMap<string, FileChange>): Inquiry {
  const { path, word, kind, score } = target;
  const inSight = (hit: SearchHit): boolean =>
    !target.hidden || hit.path === path || (platformOf(path) === "go" && sameFolder(hit.path, path));
  // A caller that the change rewrites is in the diff, and its author has thought about it.
  const rewritten = (hit: SearchHit): boolean => {
    const file = changed.get(hit.path);
    return file !== undefined && touches(file, "new", { line: hit.line, endLine: hit.line });
  };
  return {
    path,
    line,
    score,
    words: [word],
    follow(hitsOf) {
      const { definitions, others } = hitsOf(word);
      const rivals = [...new Set(definitions.map((hit) => hit.path))].filter(
        (each) => kind === "leftover" || each !== path,
      );
      const ranked = others
        .filter((hit) => inSight(hit) && isUse(target, hit) && !rewritten(hit))
        .map((hit) => ({
          ...hit,
          score: nearness(path, hit.path) - Number(isTestPath(hit.path)) - Number(looksLikeImport(hit.text)) / 2,
        }));
      const paths = [...new Set(best(ranked).map((hit) => hit.path))].slice(0, MOST_FILES);
      return {
        paths,
        async snippets(files) {
          const sure = new Set(
            paths.filter((each) => files.has(each) && meansTarget(target, files.get(each) as CodeFile, rivals)),
          );
          // One from each file comes before a second from any.
          const seen = new Map<string, number>();
          const spread = best(ranked.filter((hit) => sure.has(hit.path))).map((hit) => {
            seen.set(hit.path, (seen.get(hit.path) ?? 0) + 1);
            return { ...hit, score: hit.score - 0.9 * (seen.get(hit.path) ?? 0) };
          });
          const snippets: Snippet[] = [];
          for (const hit of best(spread, target.most)) {
            // Tests show how it is called only where nothing else does.
            const test = isTestPath(hit.path) && kind === "caller";
            if (test && snippets.length > 0) continue;
            const excerpt = await useExcerpt(files.get(hit.path) as CodeFile, hit.line);
            snippets.push({
              ...excerpt,
              kind,
              name: word,
              forPaths: [path],
              score: score * 0.85 ** snippets.length * (test ? 0.4 : 1),
            });
          }
          return snippets;
        },
      };
    },
  };
}

/** For the uses of what a file removes, and the callers of what it changes in a way that they can notice. */
export function callerInquiries(
  file: FileChange,
  symbols: readonly ChangedSymbol[],
  changed: ReadonlyMap<string, FileChange>,
): Inquiry[] {
  const removed = new Set(symbols.filter(({ change }) => change === "removed").map(({ symbol }) => symbol));
  const added = new Set(symbols.filter(({ change }) => change === "added").map(({ symbol }) => symbol.shortName));
  return symbols.flatMap((each, order) => {
    const { symbol } = each;
    // The members of a removed type go with it, and a name that only moved within the file is still there.
    if (removed.has(symbol) && ((symbol.parent && removed.has(symbol.parent)) || added.has(symbol.shortName)))
      return [];
    const target = targetOf(file, each);
    return target
      ? [inquiryFor(isTestPath(file.path) ? { ...target, score: target.score * 0.4 } : target, order, changed)]
      : [];
  });
}
