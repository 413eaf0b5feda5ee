import { type CodeSymbol, symbolAt } from "../syntax/symbols.ts";
import { type ChangedSymbol, headerText, isReachable } from "./changed-symbols.ts";
import type { CodeFile } from "./code-files.ts";
import { definitionExcerpt, symbolsNamed } from "./excerpts.ts";
import type { Inquiry } from "./inquiry.ts";
import { ownerOf } from "./links.ts";
import { isDistinctive, isSearchable, mentions, wordOf, wordsIn } from "./names.ts";
import { isTestPath, nearness, platformOf, stemOf } from "./paths.ts";
import { best, type Snippet } from "./snippet.ts";

const MOST_FILES = 6;
const LONGEST = 20;
const MARKERS = new Set([
  "ABC",
  "Protocol",
  "Generic",
  "Serializable",
  "BaseModel",
  "Base",
  "Default",
  "From",
  "Display",
]);

/** The types that a type's header says that it extends or implements. */
function supertypesIn(header: string, owner: string): string[] {
  const bare = header.replace(/<[^<>]*(<[^<>]*>[^<>]*)*>|\[[^\]]*\]|\bwhere\b.*|\b(va[lr])\s[^,)]*/g, " ");
  return wordsIn(bare).filter(
    (word) => /^[A-Z]/.test(word) && word !== owner && isSearchable(word) && !MARKERS.has(word),
  );
}

/** How a method of the same name stands to the changed one. */
function relationOf(
  changed: ChangedSymbol,
  other: CodeSymbol,
  otherHeader: string,
  go: boolean,
): "declaration" | "peer" | null {
  const [owner, otherOwner] = [ownerOf(changed.symbol.name), ownerOf(other.name)];
  if (other.kind !== "method") return null;
  // Go's types do not say what they implement.
  if (go) {
    if (!isDistinctive(other.shortName)) return null;
    return other.hasBody ? (changed.symbol.hasBody ? null : "peer") : "declaration";
  }
  const supertypes = supertypesIn(changed.ownerHeader, owner);
  if (supertypes.includes(otherOwner)) return "declaration";
  return supertypesIn(otherHeader, otherOwner).some((type) => type === owner || supertypes.includes(type))
    ? "peer"
    : null;
}

function declaresAny(file: CodeFile, types: readonly string[]): boolean {
  return types.some((type) => new RegExp(`(class|interface|trait|module|protocol) ${type}\\b`).test(file.text));
}

function sameMethodInquiry(path: string, changed: ChangedSymbol, line: number): Inquiry {
  const name = wordOf(changed.symbol.shortName);
  const contract = changed.change === "signature" || !changed.symbol.hasBody;
  const score = (contract ? 75 : 40) * (isTestPath(path) ? 0.4 : 1);
  const supertypes = supertypesIn(changed.ownerHeader, ownerOf(changed.symbol.name));
  return {
    path,
    line,
    score,
    words: [name],
    follow(hitsOf) {
      const ranked = hitsOf(name)
        .definitions.filter((hit) => hit.path !== path && !isTestPath(hit.path))
        .map((hit) => ({ ...hit, score: nearness(path, hit.path) + Number(supertypes.includes(stemOf(hit.path))) }));
      const paths = [...new Set(best(ranked).map((hit) => hit.path))].slice(0, MOST_FILES);
      return {
        paths,
        async snippets(files) {
          const go = platformOf(path) === "go";
          const left = {
            declaration: 1,
            peer: contract ? 3 : Number(changed.change !== "body" && isDistinctive(name)),
          };
          const snippets: Snippet[] = [];
          for (const file of paths.flatMap((each) => files.get(each) ?? [])) {
            const related =
              go || [ownerOf(changed.symbol.name), ...supertypes].some((type) => mentions(file.text, type));
            const source =
              related && (left.peer > 0 || go || declaresAny(file, supertypes)) ? await file.source() : null;
            for (const other of source ? await symbolsNamed(file, name) : []) {
              const relation = source && relationOf(changed, other, headerText(source, other.parent), go);
              if (!relation || left[relation]-- <= 0) continue;
              const excerpt = await definitionExcerpt(file, other, LONGEST);
              snippets.push({
                ...excerpt,
                kind: "sibling",
                name,
                forPaths: [path],
                score: score * (relation === "peer" ? 0.8 : 1),
              });
            }
          }
          return snippets;
        },
      };
    },
  };
}

/** The types that implement an interface and have no method of the name that it gains. */
function missingMethodInquiry(path: string, { symbol }: ChangedSymbol, line: number): Inquiry {
  const [name, owner] = [wordOf(symbol.shortName), ownerOf(symbol.name)];
  return {
    path,
    line,
    score: 70,
    words: [name, owner],
    follow(hitsOf) {
      const having = new Set(hitsOf(name).definitions.map((hit) => hit.path));
      const lacking = hitsOf(owner)
        .others.filter((hit) => !having.has(hit.path) && /\b(class|impl|implements|object|struct)\b/.test(hit.text))
        .map((hit) => ({ ...hit, score: nearness(path, hit.path) }));
      const chosen = best(lacking, 3);
      const show = async (file: CodeFile | undefined, at: number): Promise<Snippet[]> => {
        const source = await file?.source();
        const type = source && symbolAt(source, at);
        if (
          !file ||
          !source ||
          type?.kind !== "type" ||
          !supertypesIn(headerText(source, type), type.shortName).includes(owner)
        )
          return [];
        return [
          { ...(await definitionExcerpt(file, type, 6)), kind: "sibling", name: owner, forPaths: [path], score: 70 },
        ];
      };
      return {
        paths: chosen.map((hit) => hit.path),
        snippets: async (files) => (await Promise.all(chosen.map((hit) => show(files.get(hit.path), hit.line)))).flat(),
      };
    },
  };
}

/** For the declaration and the other implementations of a changed method. */
export function siblingInquiries(path: string, symbols: readonly ChangedSymbol[]): Inquiry[] {
  const added = new Set(symbols.filter(({ change }) => change === "added").map(({ symbol }) => symbol));
  return symbols.flatMap((changed, order) => {
    const { symbol, change, ownerHeader } = changed;
    const owner = ownerOf(symbol.name);
    const constructs = symbol.shortName === owner;
    if (symbol.kind !== "method" || constructs || !isReachable(symbol) || !isSearchable(wordOf(symbol.shortName)))
      return [];
    if (change === "removed" || /\b(private|static)\b/.test(changed.header)) return [];
    const inherits = platformOf(path) === "go" || supertypesIn(ownerHeader, owner).length > 0;
    const demanded = change === "added" && !symbol.hasBody && symbol.parent !== null && !added.has(symbol.parent);
    return [
      ...(inherits || change === "signature" || !symbol.hasBody ? [sameMethodInquiry(path, changed, order)] : []),
      ...(demanded && isSearchable(owner) ? [missingMethodInquiry(path, changed, order)] : []),
    ];
  });
}
