import type { FileChange } from "../core/change.ts";
import { contains, overlaps } from "../core/lines.ts";
import { overlapped } from "../core/overlapped.ts";
import type { SearchHit, Subject } from "../core/snapshot.ts";
import { LANGUAGES } from "../syntax/languages.ts";
import { callerInquiries } from "./callers.ts";
import { changedSymbols } from "./changed-symbols.ts";
import { codeFile, fileOpener, hitsByWord, isReadable } from "./code-files.ts";
import { definitionInquiries } from "./definitions.ts";
import type { Hits, Inquiry } from "./inquiry.ts";
import { isComment, looksLikeDefinition } from "./line-shapes.ts";
import { type Modules, modulesAmong } from "./modules.ts";
import { platformOf } from "./paths.ts";
import { shownRanges } from "./shown-ranges.ts";
import { siblingInquiries } from "./siblings.ts";
import { best, type ContextOptions, type Snippet } from "./snippet.ts";
import { usesIn } from "./uses.ts";

const MOST_FILES = 200;
/** Git lists the repository, and other threads parse the next files, while this one reads the first. */
const FILES_AT_ONCE = 4;
const MOST_INQUIRIES = 150;
/** A search takes longer with each word. */
const MOST_WORDS = 80;
/** Of one word. */
const MOST_USES = 1000;

async function inquiriesOf(
  file: FileChange,
  listed: Promise<Modules>,
  changed: ReadonlyMap<string, FileChange>,
): Promise<Inquiry[]> {
  const [symbols, modules] = await Promise.all([changedSymbols(file), listed]);
  const inquiries = [
    ...callerInquiries(file, symbols, changed),
    ...siblingInquiries(file.path, symbols),
    ...(await definitionInquiries(codeFile(file.path, file.text), usesIn(file), modules)),
  ];
  // So that one large file does not take every place.
  return best(inquiries).map((inquiry, rank) => ({ ...inquiry, score: inquiry.score * 0.98 ** rank }));
}

function classifier(byWord: ReadonlyMap<string, readonly SearchHit[]>): (word: string, asker: string) => Hits {
  const known = new Map<string, Hits>();
  return (word, asker) => {
    const platform = platformOf(asker);
    let hits = known.get(`${platform} ${word}`);
    if (!hits) {
      const own = (byWord.get(word) ?? []).filter(({ path }) => platformOf(path) === platform);
      const definitions = new Set(own.filter(({ text }) => looksLikeDefinition(text, word)));
      hits = { definitions: [...definitions], others: own.filter((hit) => !definitions.has(hit)).slice(0, MOST_USES) };
      known.set(`${platform} ${word}`, hits);
    }
    return hits;
  };
}

/** Folds each snippet into a better one that shows the same lines. What several files need ranks higher. */
function merged(snippets: readonly Snippet[]): Snippet[] {
  const kept: Snippet[] = [];
  for (const snippet of best(snippets)) {
    const index = kept.findIndex(
      (other) =>
        other.path === snippet.path &&
        (contains(other, snippet) || (overlaps(other, snippet) && other.kind === snippet.kind)),
    );
    const other = kept[index];
    if (!other) kept.push(snippet);
    else {
      const forPaths = [...new Set([...other.forPaths, ...snippet.forPaths])].sort();
      kept[index] = {
        ...joined(other, snippet),
        forPaths,
        score: other.score + Math.min(forPaths.length - other.forPaths.length, 1),
      };
    }
  }
  return best(kept);
}

function joined(a: Snippet, b: Snippet): Snippet {
  const [first, second] = a.line <= b.line ? [a, b] : [b, a];
  if (contains(first, second)) return { ...first, kind: a.kind, name: a.name };
  const text = [first.text, ...second.text.split("\n").slice(first.endLine - second.line + 1)].join("\n");
  return { ...a, line: first.line, endLine: second.endLine, text, within: first.within, cut: second.cut };
}

/** Code outside the diff that bears on it, best first. One search and one read serve the whole change. */
export async function relatedCode(
  files: readonly FileChange[],
  subject: Pick<Subject, "after">,
  { skip }: ContextOptions,
): Promise<Snippet[]> {
  const { after } = subject;
  const asking = files.filter((file) => file.edits.length > 0 && platformOf(file.path)).slice(0, MOST_FILES);
  if (!after || asking.length === 0) return [];
  const platforms = new Set(asking.map(({ path }) => platformOf(path)));
  const listed = after.list().then((paths) => modulesAmong(paths.filter((path) => platforms.has(platformOf(path)))));
  const changed = new Map(files.map((file) => [file.path, file]));
  const asked = overlapped(asking, FILES_AT_ONCE, (file) => inquiriesOf(file, listed, changed));
  const all = (await Array.fromAsync(asked)).flat();
  const inquiries = best(all, MOST_INQUIRIES);

  const words = [...new Set(inquiries.flatMap((inquiry) => inquiry.words))].slice(0, MOST_WORDS).sort();
  const extensions = LANGUAGES.flatMap((each) => each.extensions).filter((each) =>
    platforms.has(platformOf(`.${each}`)),
  );
  const found = words.length > 0 ? await after.search(words, extensions) : [];
  const skipped = new Set([...new Set(found.map(({ path }) => path))].filter((path) => skip(path)));
  const usable = found.filter(({ path, text }) => !skipped.has(path) && isReadable(text) && !isComment(text));
  const hitsOf = classifier(hitsByWord(usable, words));

  const leads = inquiries.map((inquiry) => inquiry.follow((word) => hitsOf(word, inquiry.path)));
  const opened = await fileOpener(after)(leads.flatMap(({ paths }) => paths).filter((path) => !skip(path)));
  const snippets = (await Promise.all(leads.map((lead) => lead.snippets(opened)))).flat();

  const fresh: Snippet[] = [];
  for (const snippet of snippets) {
    const own = snippet.forPaths.includes(snippet.path) ? changed.get(snippet.path) : undefined;
    const shown = own ? await shownRanges(own, { margin: 5 }) : [];
    if (!shown.some((range) => contains(range, snippet))) fresh.push(snippet);
  }
  return merged(fresh);
}
