import type { BlockContent, Nodes, PhrasingContent, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { oneLine } from "./findings.ts";

/** Controls and characters that hide or reorder text. The two joiners stay, since scripts and emoji need them. */
const HIDDEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;
const MARKER = /<!--(?=\s*plumbline)/gi;
/** GitLab runs such a line as a quick action, and so do chat-ops bots on other forges. */
const COMMAND = /^([ \t]*)\/(?=\p{L})/gmu;
/** What a forge turns into a mention or a link although it is plain text. It is harmless inside a code span. */
const LIVE = /([\w.+-]{0,64}@[\w./-]*\w|@|(?:[a-z]{0,16}:\/\/|www\.)[!-~]*|[\w.-]{1,64}\/[\w.-]{1,100}[#!]\d+|\[\[)/i;
/** Other fence tags can draw diagrams, load images or offer a commit. */
const HIGHLIGHTED = new Set(
  "bash c cpp csharp css diff go html java javascript js json jsx kotlin php py python ruby rust sh sql swift toml ts tsx typescript xml yaml".split(
    " ",
  ),
);
const DEEPEST = 8;
/** The parser takes quadratic time over lists that open within lists on one line. */
const PILED_UP = /^(?=(?:[ \t>]*(?:[*+-]|\d{1,9}[.)])[ \t]){8})/gm;

function visible(text: string): string {
  return text.replace(HIDDEN, "").replace(MARKER, "<!-");
}

/** Cuts at a whole character. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/\p{Cs}$/u, "")}…` : text;
}

/** Whether code can go into a comment exactly as it is. */
export function survives(code: string): boolean {
  return visible(code) === code && code.search(COMMAND) < 0;
}

export function codeSpan(text: string): PhrasingContent {
  return { type: "inlineCode", value: visible(text).replaceAll("\n", " ") || " " };
}

export function codeBlock(text: string, lang: string | null): BlockContent {
  return { type: "code", lang, value: visible(text) };
}

/** Joins neighbours first: two code spans that touch would be read as one with loose ends, and two texts as one word. */
function defused(nodes: readonly PhrasingContent[]): PhrasingContent[] {
  const joined = (parts: readonly PhrasingContent[]): PhrasingContent[] => {
    const result: PhrasingContent[] = [];
    for (const node of parts) {
      const last = result.at(-1);
      if ("value" in node && last?.type === node.type) last.value = visible(last.value + node.value);
      else if (!("value" in node) || node.value !== "") result.push({ ...node });
    }
    return result;
  };
  const split = (value: string): PhrasingContent[] =>
    value.split(LIVE).map((part, index) => (index % 2 ? codeSpan(part) : { type: "text", value: part }));
  return joined(joined(nodes).flatMap((node) => (node.type === "text" ? split(node.value) : [node])));
}

function sourceOf(node: Nodes, source: string): string {
  return source.slice(node.position?.start.offset, node.position?.end.offset);
}

function phrases(nodes: readonly PhrasingContent[], source: string, depth: number): PhrasingContent[] {
  const plain = (value: string): PhrasingContent => ({ type: "text", value: visible(value) });
  const address = (url: string): PhrasingContent[] => (url ? [plain(" ("), codeSpan(url), plain(")")] : []);
  return nodes.flatMap((node): PhrasingContent[] => {
    if (node.type === "inlineCode") return [codeSpan(node.value)];
    // `List<String>` in a sentence is HTML to a parser, and must not vanish.
    if (node.type === "html") return node.value.startsWith("<!--") ? [] : [codeSpan(node.value)];
    if (node.type === "text") return [plain(node.value)];
    if (node.type === "break") return [plain("\n")];
    if (node.type === "image") return [plain(node.alt ?? "")];
    if (depth >= DEEPEST || !("children" in node)) return [plain(sourceOf(node, source))];
    const children = phrases(node.children, source, depth + 1);
    if (node.type === "emphasis" || node.type === "strong") {
      const inner = defused(children);
      return inner.length > 0 ? [{ type: node.type, children: inner }] : [];
    }
    // `handlers[name](event)` is a link to a parser too. Only a real address is taken apart.
    if (node.type !== "link" || !node.url.includes("/") || sourceOf(node, source).startsWith("<")) {
      return [plain(sourceOf(node, source))];
    }
    return [...children, ...address(node.url)];
  });
}

function blocks(nodes: readonly RootContent[], source: string, depth: number): BlockContent[] {
  const paragraph = (children: readonly PhrasingContent[]): BlockContent[] => {
    const safe = defused(phrases(children, source, 0));
    return safe.length > 0 ? [{ type: "paragraph", children: safe }] : [];
  };
  return nodes.flatMap((node): BlockContent[] => {
    if (node.type === "paragraph") return paragraph(node.children);
    if (node.type === "heading") return paragraph([{ type: "strong", children: node.children }]);
    if (node.type === "code") return [codeBlock(node.value, HIGHLIGHTED.has(node.lang ?? "") ? `${node.lang}` : null)];
    if (node.type === "thematicBreak") return [];
    if (node.type === "blockquote" && depth < DEEPEST) {
      return [{ type: "blockquote", children: blocks(node.children, source, depth + 1) }];
    }
    if (node.type === "list" && depth < DEEPEST) {
      const items = node.children.map((item) => ({ ...item, children: blocks(item.children, source, depth + 1) }));
      return [{ ...node, children: items }];
    }
    return paragraph([{ type: "text", value: sourceOf(node, source).replace(/^<!--.*?-->\s*/s, "") }]);
  });
}

/** Someone else's Markdown, with its code, lists and emphasis, and with no image, HTML, link or mention. */
export function prose(markdown: string, length = 4000): BlockContent[] {
  const source = visible(shortened(markdown, length)).replace(PILED_UP, "…");
  return blocks(fromMarkdown(source).children, source, 0);
}

/** As `prose`, for text that has to stay within one line. */
export function phrase(markdown: string, length = 300): PhrasingContent[] {
  const source = visible(shortened(oneLine(markdown), length));
  const [first] = fromMarkdown(source).children;
  return defused(phrases(first?.type === "paragraph" ? first.children : [{ type: "text", value: source }], source, 0));
}

/** The only way from a tree to a comment's text. */
export function markdownOf(children: readonly BlockContent[]): string {
  const options = {
    bullet: "-" as const,
    extensions: [gfmToMarkdown()],
    // Forges typeset what stands between dollar signs, and a pipe can turn lines into a table that splits a code span.
    unsafe: ["$", "|"].map((character) => ({ character, inConstruct: "phrasing" as const })),
  };
  return toMarkdown({ type: "root", children: [...children] }, options)
    .replace(COMMAND, "$1\\/")
    .trimEnd();
}

function textIn(node: Nodes): string {
  if ("value" in node) return node.value;
  return "children" in node ? node.children.map(textIn).join(node.type === "root" ? "\n\n" : "") : "";
}

/** Masks secrets in a text as it is written, and as a reader would see it once escapes and emphasis are gone. */
export async function masked(markdown: string, mask: (text: string) => Promise<string>): Promise<string> {
  const written = await mask(markdown);
  const seen = textIn({ type: "root", children: prose(written, 10_000) });
  const hidden = seen === written ? seen : await mask(seen);
  return hidden === seen ? written : hidden;
}
