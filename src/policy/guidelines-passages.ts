import type { List, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { LineRange } from "../core/change.ts";

/** A bullet or a paragraph, with its short example. */
export interface Block {
  readonly line: number;
  /** The headings above it, outermost first, then any sentences that lead into it, such as `Never:`. */
  readonly trail: readonly string[];
  /** As written. */
  readonly text: string;
}

/** A longer bullet or paragraph is split, so that a tight budget can keep its rules and drop the rest. */
const LONGEST = 1500;
const LONGEST_EXAMPLE = 1200;
const LONGEST_LEAD = 200;
const SHORT_LEAD = 24;
/** Text between tags such as `<rules>`, and indented text, are prose in these files. */
const PLAIN = { disable: { null: ["htmlFlow", "codeIndented"] } };
const LONE_TAG = /^[ \t]*<\/?[\w -]+>[ \t]*$/gm;
const LEADS_IN = /[:：]\**$|^\*\*[^*]+\*\*$|^【.+】$/;
const EXAMPLE_LABEL =
  /^[\W_]*(?:good|bad|wrong|correct|incorrect|right|examples?|instead|before|after|正例|反例|示例|良い例|悪い例|例)[^\n]{0,24}$/i;

type Node = RootContent | List["children"][number];
type Piece = LineRange & { readonly trail: readonly string[] };

function rangeOf(node: Node): LineRange {
  return { line: node.position?.start.line ?? 1, endLine: node.position?.end.line ?? 1 };
}

/** Splits Markdown, or plain text, into blocks that each state one thing. */
export function blocksOf(markdown: string): Block[] {
  const lines = markdown.split("\n");
  const textAt = ({ line, endLine }: LineRange): string => lines.slice(line - 1, endLine).join("\n");
  const leadOf = (node: Node): string => textAt(rangeOf(node)).replace(/\s+/g, " ").trim().slice(-LONGEST_LEAD);
  const pieces: Piece[] = [];

  function addParagraph(range: LineRange, trail: readonly string[]): void {
    const text = textAt(range);
    if (text.length <= LONGEST) return void pieces.push({ ...range, trail });
    const header = /^\s*\|/.test(text) ? lines.slice(range.line - 1, range.line) : [];
    for (let start = range.line + header.length * 2, line = start; line <= range.endLine; line++) {
      // Wrapped prose is cut only where a sentence ends, or the next line starts one.
      const ends = /[.!?|。！？；]\s*$/.test(lines[line - 1] ?? "") || /^\s*[A-Z\d・●【]/.test(lines[line] ?? "");
      if (!ends && line < range.endLine) continue;
      pieces.push({ line: start, endLine: line, trail: [...trail, ...header] });
      start = line + 1;
    }
  }

  function addNodes(nodes: readonly Node[], outer: readonly string[]): void {
    const headings: string[] = [];
    for (const [index, node] of nodes.entries()) {
      const [range, previous, next] = [rangeOf(node), nodes[index - 1], nodes[index + 1]];
      if (node.type === "heading") {
        headings.length = node.depth - 1;
        // A heading with nothing under it may be a rule in itself.
        if (!next || (next.type === "heading" && next.depth <= node.depth))
          pieces.push({ ...range, trail: [...outer, ...headings.filter(Boolean)] });
        headings.push(
          (lines[range.line - 1] ?? "")
            .replace(/^[\s#]+/, "")
            .trim()
            .slice(0, LONGEST_LEAD),
        );
        continue;
      }
      const trail = [...outer, ...headings.filter(Boolean)];
      const isExample = node.type === "code" || (next?.type === "code" && EXAMPLE_LABEL.test(textAt(range)));
      const last = pieces.at(-1);
      if (isExample) {
        const follows = last && previous && previous.type !== "heading" && last.endLine === rangeOf(previous).endLine;
        const joined = follows ? { ...last, endLine: range.endLine } : null;
        if (textAt(range).length > LONGEST_EXAMPLE) continue;
        if (joined && textAt(joined).length <= LONGEST + LONGEST_EXAMPLE) pieces[pieces.length - 1] = joined;
        else pieces.push({ ...range, trail });
      } else if (node.type === "list") {
        const lead =
          previous?.type === "paragraph" && (outer.length > 0 || LEADS_IN.test(leadOf(previous)))
            ? [leadOf(previous)]
            : [];
        // A short lead-in says nothing without its items, which carry it.
        if (
          previous &&
          outer.length === 0 &&
          lead[0] &&
          lead[0].length <= SHORT_LEAD &&
          last?.line === rangeOf(previous).line
        )
          pieces.pop();
        for (const item of node.children) {
          if (textAt(rangeOf(item)).length <= LONGEST) pieces.push({ ...rangeOf(item), trail: [...trail, ...lead] });
          else addNodes(item.children, [...trail, ...lead]);
        }
      } else if (node.type === "blockquote") addNodes(node.children, trail);
      else if (node.type === "paragraph") addParagraph(range, trail);
    }
  }

  // The parser would count a lone CR as a line, which git does not.
  addNodes(fromMarkdown(markdown.replace(LONE_TAG, "").replaceAll("\r", " "), { extensions: [PLAIN] }).children, []);
  return pieces.map((piece) => ({ line: piece.line, trail: piece.trail, text: textAt(piece).trimEnd() }));
}
